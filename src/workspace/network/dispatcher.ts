import type { SecureContext } from 'node:tls';
import { Agent, buildConnector, Pool, ProxyAgent, type Dispatcher } from 'undici';
import { canonicalHost } from '../../domain/network/address.js';
import { proxyFor } from '../../domain/network/outbound.js';
import { hostTrust } from './authorities.js';

type Tls = { secureContext: SecureContext } | undefined;

function createSocksConnector(proxy: URL, tls: Tls): buildConnector.connector {
  const addTls = buildConnector(tls);
  const open = async ({ hostname, port, protocol }: buildConnector.Options) => {
    const { SocksClient } = await import('socks');
    return SocksClient.createConnection({
      command: 'connect',
      destination: { host: canonicalHost(hostname), port: Number(port || (protocol === 'https:' ? 443 : 80)) },
      proxy: {
        type: proxy.protocol.startsWith('socks5') ? 5 : 4,
        host: canonicalHost(proxy.hostname),
        port: Number(proxy.port || 1080),
        userId: decodeURIComponent(proxy.username),
        password: decodeURIComponent(proxy.password),
      },
    });
  };
  return (options, done) =>
    void open(options).then(
      ({ socket }) =>
        options.protocol === 'https:' ? addTls({ ...options, httpSocket: socket }, done) : done(null, socket),
      // The library's own error carries the proxy's password.
      ({ message }: Error) => done(new Error(`The SOCKS proxy at ${proxy.host} failed: ${message}`), null),
    );
}

/** Sends HTTP requests as git on the host sends its own: by the same proxy, and trusting the same authorities. */
export function createDispatcher(env: NodeJS.ProcessEnv): Dispatcher {
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(String(origin), env);
      // Reading the authorities takes a while, and a command that only asks the local API needs none.
      const tls: Tls = [String(origin), proxy].some((address) => address?.startsWith('https:'))
        ? { secureContext: hostTrust(env).secureContext }
        : undefined;
      if (!proxy) return new Pool(origin, { connect: tls });
      if (proxy.startsWith('socks')) return new Pool(origin, { connect: createSocksConnector(new URL(proxy), tls) });
      return new ProxyAgent({ uri: proxy, requestTls: tls, proxyTls: tls });
    },
  });
}
