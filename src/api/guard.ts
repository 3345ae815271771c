import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { isLoopback } from '../domain/address.js';
import { Refusal } from '../domain/failure.js';
import { REQUEST_HEADER } from './shapes.js';

export interface Listener {
  host: string;
  port: number;
  token?: string;
}

function forbid(message: string): never {
  throw new HTTPException(403, { message });
}

/** Keeps other sites' pages out. A name that was rebound to this machine still shows in `Host`. */
export function ownSite({ host, port, token }: Listener): MiddlewareHandler {
  if (!token && !isLoopback(host)) {
    throw new Refusal(`The API would listen on ${host} with no token. Set SUPERAGENT_API_TOKEN, or use 127.0.0.1.`);
  }
  const ownOrigins = token ? [] : ['127.0.0.1', 'localhost', '[::1]'].map((name) => `http://${name}:${port}`);
  return (c, next) => {
    const asked = (c.req.header('host') ?? new URL(c.req.url).host).toLowerCase();
    if (!token && !isLoopback(asked.replace(/:\d+$/, ''))) forbid(`Foreign Host. Use http://127.0.0.1:${port}.`);
    const origin = c.req.header('origin');
    if (origin !== undefined && ![`http://${asked}`, `https://${asked}`, ...ownOrigins].includes(origin)) {
      forbid('Requests from other sites are refused.');
    }
    return next();
  };
}

const digest = (text: string) => createHash('sha256').update(text).digest();

/** No form or image can send a custom header, and no other site's script may without a preflight. */
export function ownClient({ token }: Listener): MiddlewareHandler {
  return (c, next) => {
    if (c.req.header(REQUEST_HEADER) !== '1') forbid(`Send the header ${REQUEST_HEADER}: 1.`);
    const given = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';
    if (token && !timingSafeEqual(digest(given), digest(token))) {
      c.header('www-authenticate', 'Bearer');
      throw new HTTPException(401, { message: 'Send the API token as Authorization: Bearer <token>.' });
    }
    return next();
  };
}

export function atMost(megabytes: number): MiddlewareHandler {
  return bodyLimit({
    maxSize: megabytes * 2 ** 20,
    onError: (c) => c.json({ error: `The body is over the limit of ${megabytes} MB.` }, 413),
  });
}
