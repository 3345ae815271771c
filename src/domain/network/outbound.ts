import { bypassesProxy, operatorProxy, toTarget } from './address.js';

/** The operator's proxy for a request that the host makes, by git or to an API. Undefined means no proxy. */
export function proxyFor(address: string, env: Record<string, string | undefined>): string | undefined {
  if (!/^https?:\/\//i.test(address)) return undefined;
  const url = new URL(address);
  const { http, https, all, exempt } = operatorProxy(env);
  if (bypassesProxy(toTarget(url), `localhost,127.0.0.1,::1,${exempt}`)) return undefined;
  return (url.protocol === 'https:' ? https || all || http : http || all) || undefined;
}
