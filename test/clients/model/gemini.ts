// The Gemini API. As with Gemini 2.5, a call has no id, so the client makes up its own.
import type { Api, Reply } from './api.ts';

function generate({ url }, part: object): Reply {
  const json = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 },
  };
  return url.includes('alt=sse') ? { events: [json] } : { json };
}

export const gemini: Api = {
  path: /generateContent/i,
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  lastResult: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).findLast((part) => part.functionResponse)?.functionResponse
      .response,
  call: (request, { name, args }) => generate(request, { functionCall: { name, args } }),
  say: (request, text) =>
    generate(request, {
      text: request.generationConfig?.responseMimeType === 'application/json' ? '{}' : text,
    }),
};
