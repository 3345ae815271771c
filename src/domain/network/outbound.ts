import { bypassesProxy, operatorProxy, toTarget } from './address.js';

/** The operator's proxy for one of the host's own requests, be it made by git or to an API. Nothing to go direct. */
export function proxyFor(address: string, env: Record<string, string | undefined>): string | undefined {
  if (!/^https?:\/\//i.test(address)) return undefined;
  const url = new URL(address);
  const { http, https, all, exempt } = operatorProxy(env);
  if (bypassesProxy(toTarget(url), `localhost,127.0.0.1,::1,${exempt}`)) return undefined;
  return (url.protocol === 'https:' ? https || all || http : http || all) || undefined;
}
