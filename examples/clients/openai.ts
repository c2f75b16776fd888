// node openai.ts MODEL TASK
import OpenAI from "openai";
import { computer, inSession } from "./interlock.ts";

const [model, task] = process.argv.slice(2);
const openai = new OpenAI();

await inSession(task, async (session) => {
  const run = computer<OpenAI.Responses.ResponseInputItem>("openai", session);
  let input: OpenAI.Responses.ResponseInput = [{ role: "user", content: task }, ...(await run())];
  let previous: string | undefined;
  for (let turns = 0; input.length > 0 && turns < 100; turns++) {
    const response = await openai.responses.create({ model, input, previous_response_id: previous, tools: [{ type: "computer" }] });
    previous = response.id;
    if (response.output_text) console.log(response.output_text);
    input = await run(response.output);
  }
});
