// OpenAI's own client, against Muyu's port. TestOfficialClient starts the stack and a text-only stand-in model.
import assert from "node:assert/strict";
import OpenAI from "openai";

const client = new OpenAI();
const model = (await client.models.list()).data[0]?.id ?? "";
assert.equal((await client.models.retrieve(model)).id, "stand-in");

const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "How is the weather?" }];
const tools: OpenAI.ChatCompletionTool[] = [
  { type: "function", function: { name: "weather", parameters: { type: "object", properties: { city: { type: "string" } } } } },
];
const stream = client.chat.completions.stream({ model, messages, tools, stream_options: { include_usage: true } });
const streamed = await stream.finalChatCompletion();
const choice = streamed.choices[0];
const call = choice?.message.tool_calls?.[0];
assert.ok(choice && call?.type === "function");
assert.equal(choice.finish_reason, "tool_calls");
assert.equal(choice.message.content, "Looking.");
assert.deepEqual([call.function.name, JSON.parse(call.function.arguments)], ["weather", { city: "北京" }]);
assert.equal(streamed.usage?.total_tokens, 110);

messages.push(choice.message, { role: "tool", tool_call_id: call.id, content: "sunny" });
const whole = await client.chat.completions.create({ model, messages, tools });
assert.equal(whole.choices[0]?.message.content, "It is sunny");

await assert.rejects(client.chat.completions.create({ model: "nope", messages }), { status: 404, code: "model_not_found" });
await assert.rejects(new OpenAI({ apiKey: "wrong" }).models.list(), OpenAI.AuthenticationError);
