import { Random } from '@russet/bytes/internals';
import { isKey, pick, WRONG_LIST, WRONG_STRING } from './parts';
import { LISTENING } from './pushes';
import { exactly, type Generator, type Rule, type Step } from './rules';

const RULES_PER_ROUND = 120;

/** The steps of one round, from an empty server. Even seeds speak RESP2 and odd ones RESP3; every other odd one listens. */
export function planRound(generator: Generator, seed: number): Step[] {
  const random = new Random(seed);
  const { settings = {}, setup = [], rules } = generator;
  const steps = [exactly('RESET'), exactly('FLUSHALL')];
  if (seed % 2 === 1) steps.push({ command: ['HELLO', '3'], comparison: 'succeeds' });
  if (seed % 4 === 1) steps.push(...LISTENING);
  for (const [name, values] of Object.entries(settings)) {
    steps.push(exactly('CONFIG', 'SET', name, String(pick(values, random))));
  }
  steps.push(exactly('SET', WRONG_STRING, 'text'), exactly('RPUSH', WRONG_LIST, 'item'));
  for (const rule of setup) steps.push(...rule.steps(random));
  for (let i = 0; i < RULES_PER_ROUND; i++) {
    const drawn = pickRule(rules, random).steps(random);
    steps.push(...drawn, ...keysOf(drawn).map((key) => exactly('OBJECT', 'ENCODING', key)));
  }
  return steps;
}

export function keysOf(steps: Step[]): string[] {
  return [...new Set(steps.flatMap((step) => step.command.filter(isKey)))];
}

export function isEncodingCheck({ command }: Step): boolean {
  return command[0] === 'OBJECT' && command[1] === 'ENCODING';
}

/** Reads a key's whole value: as DUMP's bytes, unless it is a hash table, whose order is free. */
export function contentsCheck(key: string, type: string, encoding: string): Step {
  if (!encoding.includes('hashtable')) return exactly('DUMP', key);
  return type.includes('hash')
    ? { command: ['HGETALL', key], comparison: 'unorderedPairs' }
    : { command: ['SMEMBERS', key], comparison: 'unordered' };
}

function pickRule(rules: Rule[], random: Random): Rule {
  let ticket = random.fraction() * rules.reduce((sum, rule) => sum + rule.frequency, 0);
  for (const rule of rules) {
    ticket -= rule.frequency;
    if (ticket < 0) return rule;
  }
  return rules[0];
}
