import { quoted } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import type { Core } from '../../runtime/core';
import { infoFields } from '../../runtime/info-fields';
import { INFO_SECTIONS } from './info-sections';
import { lolwut } from './lolwut';

const TITLES =
  'Server Clients Memory Persistence Stats Replication CPU Modules Commandstats Errorstats Latencystats Cluster Keyspace'.split(
    ' ',
  );
const NOT_BY_DEFAULT = ['commandstats', 'latencystats'];

function isWanted(section: string, asked: string[]): boolean {
  if (asked.some((name) => name === section || name === 'all' || name === 'everything')) return true;
  return (asked.length === 0 || asked.includes('default')) && !NOT_BY_DEFAULT.includes(section);
}

function sectionText(core: Core, title: string): string {
  const fields = Object.entries(infoFields(core, title.toLowerCase()));
  const lines = fields.map(([name, value]) => `${name}:${value}`.replace(/[\r\n]/g, ' '));
  return `${[`# ${title}`, ...lines].join('\r\n')}\r\n`;
}

const info: CommandSpec = {
  name: 'info',
  since: '1.0.0',
  arity: -1,
  flags: 'loading stale',
  categories: 'dangerous',
  tips: 'nondeterministic_output request_policy:all_shards response_policy:special',
  syntax: '[section [section ...]]',
  additions: [{ since: '7.0.0', isUsed: (args) => args.length > 2 }],
  reply: 'text',
  summary: "Reports the server's state and counters.",
  run({ core, reply }, args) {
    const asked = args.slice(1).map((name) => quoted(name).toLowerCase());
    const titles = TITLES.filter((title) => isWanted(title.toLowerCase(), asked));
    reply.verbatim(titles.map((title) => sectionText(core, title)).join('\r\n'));
  },
};

const time: CommandSpec = {
  name: 'time',
  since: '2.6.0',
  arity: 1,
  reply: '[text, text]',
  flags: 'loading stale fast',
  tips: 'nondeterministic_output',
  summary: "Reads the engine's clock, as seconds and microseconds.",
  run({ core: { now }, reply }) {
    reply.texts([String(Math.floor(now / 1000)), String((now % 1000) * 1000)]);
  },
};

export const information: Feature = { group: 'server', commands: [info, time, lolwut], info: INFO_SECTIONS };
