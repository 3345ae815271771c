// What the Source and Forge contracts share: the core's side of a plug-in, and a driver's life around each test.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Secrets } from '../../src/domain/text/secrets.js';
import type { Trigger } from '../../src/domain/trigger/trigger.js';
import type { Connection, Plugin } from '../../src/ports/plugin.js';
import type { Intake } from '../../src/ports/source.js';

/** A plug-in together with its service, which the driver works as people and outages would. */
export interface Driver {
  plugin?: Plugin<any>;
  /** Each call builds the plug-in anew, as a restart does. */
  connect(intake: Intake): Promise<Connection>;
  close?(): unknown;
  /** From now on the service does not answer properly. */
  goDown?(): unknown;
  /** From now on the service refuses the agent's credentials. */
  revokeCredentials?(): unknown;
}

/** Starts a driver in an empty folder. */
export type StartDriver<Kind extends Driver> = (folder: string) => Kind | Promise<Kind>;

export async function withDriver<Kind extends Driver>(start: StartDriver<Kind>, body: (driver: Kind) => Promise<void>) {
  const folder = mkdtempSync(join(tmpdir(), 'contract-'));
  const driver = await start(folder);
  try {
    await body(driver);
  } finally {
    await driver.close?.();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Connects a plug-in as the wiring does, with `config` in its settings block. */
export function connectPlugin(plugin: Plugin<any>, { env, intake, config }): Promise<Connection> {
  const ignore = () => {};
  return plugin.connect({
    env,
    intake,
    secrets: new Secrets(),
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    settings: async () => plugin.source!.settings.parse({ config }),
    repository: async (name) => name || 'acme/widgets',
  });
}

/** Like the real intake, it keeps the first Trigger of each id. */
export class MemoryIntake implements Intake {
  triggers = new Map<string, Trigger>();
  cursors = new Map<string, unknown>();
  ownPosts = new Set<string>();

  async add(triggers) {
    for (const trigger of triggers) if (!this.triggers.has(trigger.id)) this.triggers.set(trigger.id, trigger);
  }
  find = async (id) => this.triggers.get(id);
  isOwn = async (_thread, id) => this.ownPosts.has(id);
  followed = async () => [];
  repositories = async () => [...new Set([...this.triggers.values()].map(({ repository }) => repository))];
  cursor = async (key) => structuredClone(this.cursors.get(key));
  saveCursor = async (key, value) => void this.cursors.set(key, JSON.parse(JSON.stringify(value)));
  cursorKeys = async (prefix) => [...this.cursors.keys()].filter((key) => key.startsWith(prefix));
  report = async () => {};

  saying(text: string): Trigger[] {
    return [...this.triggers.values()].filter((trigger) => trigger.text.includes(text));
  }
}
