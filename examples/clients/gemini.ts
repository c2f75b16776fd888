// node gemini.ts MODEL TASK
import { type Content, Environment, GoogleGenAI, type Part } from "@google/genai";
import { computer, inSession } from "./interlock.ts";

const [model, task] = process.argv.slice(2);
const gemini = new GoogleGenAI({});
const config = { tools: [{ computerUse: { environment: Environment.ENVIRONMENT_BROWSER } }] };

await inSession(task, async (session) => {
  const run = computer<Part>("gemini", session);
  const contents: Content[] = [];
  let parts: Part[] = [{ text: task }, ...(await run())];
  for (let turns = 0; parts.length > 0 && turns < 100; turns++) {
    contents.push({ role: "user", parts });
    const response = await gemini.models.generateContent({ model, contents, config });
    const said = response.candidates?.[0]?.content?.parts ?? [];
    contents.push({ role: "model", parts: said });
    for (const part of said) if (part.text && !part.thought) console.log(part.text);
    parts = await run(said);
  }
});
