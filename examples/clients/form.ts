// node form.ts BUTTON LABEL=TEXT...: fills in the start page's form with no model, and waits for the outcome.
import { inSession, interlock, ok } from "./interlock.ts";

const [button, ...fields] = process.argv.slice(2);

await inSession(`Fill in a form and press ${button}`, async (session) => {
  const { observation, view = "" } = await ok(interlock.POST("/v1/tools/observe_interface", { body: { session } }));
  const ref = (role: string, name: string) => view.split(`${role} ${JSON.stringify(name)} [ref=`)[1]?.split("]")[0];
  const fills = fields.map((field) => {
    const [label, text] = field.split(/=(.*)/s);
    return { kind: "fill" as const, ref: ref("textbox", label), text };
  });
  const staged = await ok(interlock.POST("/v1/tools/stage_interface_action", {
    body: { session, observation, actions: [...fills, { kind: "click", ref: ref("button", button) }] },
  }));
  if (!staged.effect) throw new Error("the page made no write");

  const body = { effect: staged.effect.id };
  let { effect } = await ok(interlock.POST("/v1/tools/commit_interface_action", { body }));
  console.error(`A write is waiting: ${effect?.approval_url}`);
  do ({ effect } = await ok(interlock.POST("/v1/tools/readback_target_state", { body })));
  while (effect?.state === "staged_or_commit_ready" || effect?.readback === "pending");
  console.log(`${effect?.state}; sent ${effect?.sent}`);
});
