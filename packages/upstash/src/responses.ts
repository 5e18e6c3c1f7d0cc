export const JSON_TYPE = 'application/json; charset=utf-8';

export function respond(
  status: number,
  type: string,
  body: BodyInit,
  headers: Record<string, string> = {},
): Response {
  return new Response(body, {
    status,
    headers: {
      'content-type': type,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...headers,
    },
  });
}

/** A request that fails as a whole. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    private readonly headers?: Record<string, string>,
  ) {
    super(message);
  }

  toResponse(): Response {
    return respond(this.status, JSON_TYPE, JSON.stringify({ error: this.message }), this.headers);
  }
}

export function badRequest(cause: string): Refusal {
  return new Refusal(400, `ERR ${cause}`);
}
