import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { findOnPath } from '../../src/workspace/programs.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

async function find() {
  const found = await Promise.all(NAMES.map((name) => findOnPath(name, process.env)));
  return process.env.CHROMIUM_PATH || found.find(Boolean);
}

async function install() {
  if (process.getuid?.() !== 0 || !(await findOnPath('apt-get', process.env))) {
    throw new Error('These tests need Chromium. Run `sudo apt-get install chromium`, or name one in CHROMIUM_PATH.');
  }
  const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' } });
  await apt`apt-get update`;
  await apt`apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends chromium`;
  return find();
}

/** A browser that can reach 127.0.0.1 and nothing else. */
export async function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath: (await find()) ?? (await install()), args });
}
