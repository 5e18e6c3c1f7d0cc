import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

const onPath = (...names) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const QUIET_CHROMIUM = [
  ...['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((name) => `--disable-${name}`),
  '--no-first-run',
  '--js-flags=--expose-gc',
  '--force-prefers-reduced-motion',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

const QUIET_FIREFOX = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'dom.push.connection.enabled': false,
  'app.normandy.enabled': false,
  'browser.region.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'dom.ipc.processPrelaunch.enabled': false,
  'ui.prefersReducedMotion': 1,
};

export const BROWSERS = {
  Chromium: {
    path: process.env.CHROMIUM ?? onPath('chromium'),
    launch: (options) => chromium.launch({ ...options, args: QUIET_CHROMIUM }),
  },
  Firefox: {
    path: process.env.FIREFOX ?? onPath('firefox-esr', 'firefox'),
    // This channel drives an ordinary Firefox, over WebDriver BiDi. Playwright 1.65 sends a command that ESR 153 lacks.
    launch: (options) =>
      firefox.launch({ ...options, channel: 'moz-firefox', firefoxUserPrefs: QUIET_FIREFOX }),
  },
};
