import { bypassesProxy, operatorProxy } from './address.js';

/** The operator's proxy for one of the host's own requests, be it made by git or to an API. Nothing to go direct. */
export function proxyFor(address: string, env: Record<string, string | undefined>): string | undefined {
  if (!/^https?:\/\//i.test(address)) return undefined;
  const { protocol, hostname, port } = new URL(address);
  const isHttps = protocol === 'https:';
  const { http, https, all, exempt } = operatorProxy(env);
  const target = { host: hostname, port: Number(port || (isHttps ? 443 : 80)) };
  if (bypassesProxy(target, `localhost,127.0.0.1,::1,${exempt}`)) return undefined;
  return (isHttps ? https || all || http : http || all) || undefined;
}
