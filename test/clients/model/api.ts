// What the scripted model needs to know of a provider's API. A request is its JSON body, plus its `url`.

export type Reply =
  { json: object } | { events: { type?: string; [field: string]: unknown }[]; end?: string };

export interface Api {
  path: RegExp;
  /** For a client that shows its tools only when asked: the reply that asks, until it has been answered. */
  discover?(request): Reply | undefined;
  tools(request): { name: string; description?: string }[];
  /** What the client answered to the latest call. */
  lastResult(request): unknown;
  call(request, call: { id: string; name: string; args: object }): Reply;
  say(request, text: string): Reply;
}
