import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { Agent, type Server as HttpServer } from 'node:http';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { RequestError, Server, type PrepareRequestFunctionResult } from 'proxy-chain';
import { bypassesProxy, canonicalHost, isPublicAddress, operatorProxy, reachOf } from '../domain/address.js';
import type { NetworkPolicy, Target } from '../domain/address.js';

/** The library drops a connection that has no remote address, and one over a Unix socket never has. */
class SocketProxy extends Server {
  override onConnection(socket: Socket): void {
    this.registerConnection(socket);
    socket.on('error', () => socket.destroy());
  }
}

export interface ProxyOptions {
  policy: () => NetworkPolicy;
  env: NodeJS.ProcessEnv;
  /** Clients show no reason for a refused tunnel, so it goes to the model by another way too. */
  onRefusal: (reason: string) => void;
}

/** A sandbox's only way out. */
export function createProxy(options: ProxyOptions): HttpServer {
  // With no pool, a connection is never reused under another policy than the one that let it through.
  const httpAgent = new Agent({ keepAlive: false });
  return new SocketProxy({
    authRealm: 'superagent',
    prepareRequestFunction: async ({ hostname, port, isHttp }) => ({
      ...(await route({ host: canonicalHost(hostname), port }, isHttp, options)),
      httpAgent,
    }),
  }).server;
}

/** The operator's own proxy for a target, if there is one. */
export function upstreamProxy(target: Target, isHttp: boolean, env: NodeJS.ProcessEnv): string | undefined {
  const { http, https, all, exempt } = operatorProxy(env);
  if (bypassesProxy(target, `localhost,127.0.0.0/8,::1,${exempt}`)) return undefined;
  return (isHttp ? http : https) || all || undefined;
}

async function route(target: Target, isHttp: boolean, options: ProxyOptions): Promise<PrepareRequestFunctionResult> {
  const refusal = (why: string, status = 403): RequestError => {
    const reason = `The sandbox’s proxy refused ${target.host}:${target.port}: ${why}.`;
    options.onRefusal(reason);
    return new RequestError(`${reason}\n`, status);
  };
  const policy = options.policy();
  const reach = reachOf(target, policy);
  if (reach === 'none') throw refusal(policy.network === 'off' ? 'the network is off' : 'it is not in allowedHosts');

  const upstreamProxyUrl = upstreamProxy(target, isHttp, options.env);
  if (upstreamProxyUrl && reach === 'any') return { upstreamProxyUrl };
  const addresses = await lookup(target.host, { all: true }).catch((): LookupAddress[] => []);
  const own = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
  if (reach === 'public' && !addresses.every(({ address }) => isPublicAddress(address, own))) {
    throw refusal('it is a loopback, private or link-local address, and not in allowedHosts');
  }
  // Behind a company's proxy, outside names often resolve only there.
  if (upstreamProxyUrl && (addresses.length > 0 || (target.host.includes('.') && !isIP(target.host)))) {
    return { upstreamProxyUrl };
  }
  const [first] = addresses;
  if (!first) throw refusal('the name does not resolve', 502);
  // The connection goes to the addresses that were checked: a second look-up might answer otherwise.
  const pinned: LookupFunction = (_, { all }, done) =>
    process.nextTick(() => (all ? done(null, addresses) : done(null, first.address, first.family)));
  return { dnsLookup: pinned as NonNullable<PrepareRequestFunctionResult['dnsLookup']> };
}
