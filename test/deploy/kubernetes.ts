// A real kube-apiserver on its own etcd, on loopback. It judges manifests, and runs nothing.
import { spawn, type ChildProcess } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { freePorts } from '../support/processes.js';
import { requireProgram } from '../support/programs.js';
import { until } from '../support/until.js';

const flags = (values: object) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export class Kubernetes {
  readonly #folder = mkdtempSync(join(tmpdir(), 'superagent-kubernetes-'));
  readonly #servers: ChildProcess[] = [];
  #kubectl!: string;
  #access!: string[];

  async start(): Promise<void> {
    const [etcd, apiserver, kubectl] = await Promise.all([
      requireProgram('etcd', 'etcd'),
      requireProgram('kube-apiserver', 'kubernetes-server'),
      requireProgram('kubectl', 'kubernetes-client'),
    ]);
    const [clientPort, peerPort, port] = await freePorts(3);
    const [client, peer] = [clientPort, peerPort].map((one) => `http://127.0.0.1:${one}`);
    const token = randomUUID();
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(join(this.#folder, 'key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(join(this.#folder, 'tokens'), `${token},test,test,system:masters\n`);
    this.#run(etcd, {
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    });
    this.#run(apiserver, {
      'etcd-servers': client,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': '.',
      'token-auth-file': 'tokens',
      'service-account-issuer': 'test',
      'service-account-key-file': 'key',
      'service-account-signing-key-file': 'key',
      'service-cluster-ip-range': '10.0.0.0/24',
    });
    this.#kubectl = kubectl;
    this.#access = flags({ server: `https://127.0.0.1:${port}`, token, 'certificate-authority': 'apiserver.crt' });
    const isReady = async () => !(await this.kubectl(['get', 'service', 'kubernetes'])).failed;
    await until('kube-apiserver answers', isReady, 240);
  }

  #run(program: string, options: object): void {
    const env = { ETCD_UNSUPPORTED_ARCH: process.arch };
    this.#servers.push(spawn(program, flags(options), { cwd: this.#folder, env, stdio: 'ignore' }));
  }

  /** It sees no configuration of the user's, and so no other cluster. */
  kubectl(args: string[], input = '') {
    const options = { cwd: this.#folder, env: { HOME: this.#folder }, extendEnv: false, input, reject: false };
    return execa(this.#kubectl, [...this.#access, ...args], options);
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.filter((server) => server.kill('SIGKILL')).map((server) => once(server, 'exit')));
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
