import http from 'node:http';
import https from 'node:https';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import type { App } from './app.js';

/** The SDK does not use `fetch`, so it is handed an agent that goes through the operator's proxy. */
export function httpAgentFor({ domain, proxy }: App): http.Agent {
  if (proxy) return proxy.startsWith('socks') ? new SocksProxyAgent(proxy) : new HttpsProxyAgent(proxy);
  return domain.startsWith('https:') ? new https.Agent() : new http.Agent();
}

/** Request options that make the SDK use `agent`, and ignore the proxy variables. */
export function agentOptions(agent: http.Agent): { httpAgent: http.Agent; httpsAgent: http.Agent; proxy: false } {
  return { httpAgent: agent, httpsAgent: agent, proxy: false };
}
