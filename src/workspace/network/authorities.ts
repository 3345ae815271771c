import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';

/** Node reads only the first variable, and git only the others. */
const FILE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO', 'SSL_CERT_FILE', 'CURL_CA_BUNDLE'];
const FOLDER_VARIABLES = ['GIT_SSL_CAPATH', 'SSL_CERT_DIR'];
/** Debian's and Alpine's, Red Hat's, SUSE's, and macOS's. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
/** OpenSSL looks in a folder only for files that are named by a hash. */
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export function hasCustomAuthorities(env: NodeJS.ProcessEnv): boolean {
  return [...FILE_VARIABLES, ...FOLDER_VARIABLES].some((name) => env[name]);
}

/** As with Node and OpenSSL, a file that cannot be read adds nothing, and the connection that needed it says so. */
function readOrEmpty(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The certificate authorities that git and the APIs both trust, as PEM: Node's, the system's, and the variables'. */
export function trustedAuthorities(env: NodeJS.ProcessEnv): string[] {
  const folders = FOLDER_VARIABLES.flatMap((name) => {
    const value = env[name] ?? '';
    return existsSync(value) ? value : value.split(delimiter);
  });
  const files = new Set([
    ...FILE_VARIABLES.flatMap((name) => env[name] ?? []),
    ...folders.flatMap((folder) =>
      readOrEmpty(() => readdirSync(folder))
        .filter((name) => HASHED_NAME.test(name))
        .map((name) => join(folder, name)),
    ),
    ...SYSTEM_BUNDLES.filter(existsSync).slice(0, 1),
  ]);
  const named = [...files].flatMap((file) => readOrEmpty(() => readFileSync(file, 'latin1').match(CERTIFICATE) ?? []));
  return [...new Map([...named, ...rootCertificates].map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
}

const trusts = new WeakMap<NodeJS.ProcessEnv, { pem: string; secureContext: SecureContext }>();

/** The same as a file's text for git, and as Node's TLS takes them. Read once, since there are hundreds. */
export function hostTrust(env: NodeJS.ProcessEnv): { pem: string; secureContext: SecureContext } {
  const known = trusts.get(env);
  if (known) return known;
  const ca = trustedAuthorities(env);
  const trust = { pem: `${ca.join('\n')}\n`, secureContext: createSecureContext({ ca }) };
  trusts.set(env, trust);
  return trust;
}
