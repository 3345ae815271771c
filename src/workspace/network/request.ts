import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { toTarget, type AddressScope } from '../../domain/network/address.js';
import { hostTrust } from './authorities.js';
import { routeTo } from './route.js';

export interface Outgoing {
  method: string;
  headers: OutgoingHttpHeaders;
  body?: Buffer;
  signal: AbortSignal;
}

const KEEP = { keepAlive: true, timeout: 5000 };

/** Separate pools, so that a connection to a private address is never reused where only public ones are allowed. */
const pool = () => ({ http: new http.Agent(KEEP), https: new https.Agent(KEEP) });
const POOLS = { any: pool(), public: pool() };

/** Sends a request from the host on a sandbox's behalf, with the same address checks as the proxy makes. */
export async function sendRequest(
  env: NodeJS.ProcessEnv,
  url: URL,
  addressScope: AddressScope,
  { body, ...request }: Outgoing,
): Promise<IncomingMessage> {
  const isHttp = url.protocol === 'http:';
  const route = await routeTo(toTarget(url), { isHttp, addressScope, env });
  const routing =
    'lookup' in route
      ? { ...route, agent: POOLS[addressScope][isHttp ? 'http' : 'https'] }
      : { agent: await proxyAgent(route.upstreamProxyUrl, isHttp) };
  const options = { ...request, ...routing, ...(!isHttp && { secureContext: hostTrust(env).secureContext }) };
  return new Promise((resolve, reject) => {
    (isHttp ? http : https).request(url, options, resolve).on('error', reject).end(body);
  });
}

async function proxyAgent(proxy: string, isHttp: boolean): Promise<http.Agent> {
  if (proxy.startsWith('socks')) return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy);
  if (isHttp) return new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
  return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy);
}
