// node anthropic.ts MODEL TASK
import Anthropic from "@anthropic-ai/sdk";
import { computer, inSession } from "./interlock.ts";

const [model, task] = process.argv.slice(2);
const anthropic = new Anthropic();

await inSession(task, async (session) => {
  const run = computer<Anthropic.ContentBlockParam>("anthropic", session);
  const messages: Anthropic.MessageParam[] = [];
  let content: Anthropic.ContentBlockParam[] = [{ type: "text", text: task }, ...(await run())];
  for (let turns = 0; content.length > 0 && turns < 100; turns++) {
    messages.push({ role: "user", content });
    const response = await anthropic.messages.create({ model, max_tokens: 4096, messages, tools: [{ type: "computer_toolset_20260801" }] });
    messages.push({ role: "assistant", content: response.content });
    for (const block of response.content) if (block.type === "text") console.log(block.text);
    content = await run(response.content);
  }
});
