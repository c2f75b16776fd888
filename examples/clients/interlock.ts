// A client of Interlock, typed by what `npm run generate` makes of its OpenAPI description.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.d.ts";

export const interlock = createClient<paths>({
  baseUrl: process.env.INTERLOCK_SERVER ?? "http://127.0.0.1:7744",
  headers: { Authorization: `Bearer ${process.env.INTERLOCK_KEY}` },
});

type Failure = { error?: components["schemas"]["Error"] };

/** Returns a call's body, or throws its cause and next step. */
export async function ok<T>(call: Promise<{ data?: T; error?: Failure }>): Promise<T> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(`${error?.error?.code}: ${error?.error?.message}. ${error?.error?.hint}`);
  return data;
}

/** Runs work in a session, and closes it whatever happens. A paused one is left for a person. */
export async function inSession(task: string, work: (session: string) => Promise<void>): Promise<void> {
  const { session = "" } = await ok(interlock.POST("/v1/tools/open_session", { body: { task } }));
  try {
    await work(session);
  } finally {
    const { data, error } = await interlock.POST("/v1/tools/observe_interface", { body: { session } });
    if (!(data ?? error)?.paused) await interlock.POST("/v1/tools/close_session", { body: { session } });
  }
}

/**
 * Returns the function that runs a model's output and gives what to send to it next: nothing once
 * it makes no more calls, and the screen if there is no output yet. It throws at a safety check.
 */
export function computer<Reply>(vendor: "anthropic" | "openai" | "gemini" | "gemini_interactions", session: string) {
  let seen: components["schemas"]["Seen"] | undefined;
  let ended = false;
  return async (calls?: unknown[]): Promise<Reply[]> => {
    if (ended || calls?.length === 0) return [];
    for (let told = false; ; told = true) {
      const turn = await ok(interlock.POST(`/v1/tools/computer/${vendor}`, { body: { session, seen, calls } }));
      seen = turn.seen;
      ended = turn.result.ended !== undefined; // the model is told why, and has the last word
      if (turn.result.paused) throw new Error(`the session is paused for a person: ${turn.result.paused.reason}`);
      if (!turn.waiting) return turn.reply as Reply[];
      if (!told) console.error(`A write is waiting: ${turn.result.effect?.approval_url}`);
    }
  };
}
