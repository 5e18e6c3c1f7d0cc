import type { Frame } from '@russet/resp';
import { harmless } from '../common/text';
import { itemsOf, pairsOf, textOf } from './format';
import { type Argument, formatSyntax, nextKeywords, remainingArguments } from './syntax';

interface Page {
  summary: string;
  group: string;
  arguments: Argument[];
}

const GENERAL_HELP = `Type a command, such as SET greeting "hello world". Tab completes commands and keywords.
  help COMMAND   its arguments and what it does
  help @GROUP    every command of a group
  5 COMMAND      runs it five times
  clear, quit`;

/** What the server says of its commands in COMMAND DOCS: the source of hints, completion and help. */
export class Manual {
  /** By name in capitals, such as `GET` or `CLIENT LIST`. */
  private readonly pages = new Map<string, Page>();

  /** `introduction` is the help on no topic. */
  constructor(private readonly introduction = GENERAL_HELP) {}

  get isEmpty(): boolean {
    return this.pages.size === 0;
  }

  learn(docs: Frame | undefined): void {
    for (const [name, page] of docs ? pairsOf(docs) : []) {
      const { fields, text } = readMap(page);
      this.pages.set(harmless(textOf(name)).replace('|', ' ').toUpperCase(), {
        summary: text('summary'),
        group: text('group'),
        arguments: itemsOf(fields.get('arguments')).map(readArgument),
      });
      this.learn(fields.get('subcommands'));
    }
  }

  /** The syntax of what may follow these words. */
  hint(words: string[]): string {
    return formatSyntax(this.argumentsAfter(words));
  }

  /** The ways to finish the word `partial`, in its own letter case. */
  completions(before: string[], partial: string): string[] {
    const isHelp = before[0]?.toLowerCase() === 'help';
    const words = isHelp ? before.slice(1) : before;
    const lead = words.map((word) => `${word.toUpperCase()} `).join('');
    const names = [...this.pages.keys()].filter((name) => name.startsWith(lead));
    const choices = [
      ...names.map((name) => name.slice(lead.length).split(' ')[0]),
      ...(isHelp ? this.groups() : nextKeywords(this.argumentsAfter(words))),
    ];
    const matches = [...new Set(choices)].filter((choice) =>
      choice.toUpperCase().startsWith(partial.toUpperCase()),
    );
    const inCase = (rest: string) => (/[a-z]/.test(partial) ? rest.toLowerCase() : rest);
    return matches.sort().map((choice) => partial + inCase(choice.slice(partial.length)));
  }

  /** `topic` is empty, a command, or `@group`. */
  help(topic: string): string {
    if (topic === '') return `${this.introduction}\nGroups: ${this.groups().join(' ')}\n`;
    const wanted = topic.toUpperCase();
    const entries = [...this.pages]
      .filter(
        ([name, { group }]) => `${name} `.startsWith(`${wanted} `) || `@${group.toUpperCase()}` === wanted,
      )
      .map(([name, page]) => `${`${name} ${formatSyntax(page.arguments)}`.trim()}\n  ${page.summary}\n`);
    return entries.sort().join('') || `The server has no help on ${harmless(topic)}\n`;
  }

  private groups(): string[] {
    return [...new Set([...this.pages.values()].map((page) => `@${page.group}`))].sort();
  }

  private argumentsAfter(words: string[]): Argument[] {
    for (const nameLength of [2, 1]) {
      const page = this.pages.get(words.slice(0, nameLength).join(' ').toUpperCase());
      if (page && words.length >= nameLength)
        return remainingArguments(page.arguments, words.slice(nameLength));
    }
    return [];
  }
}

function readMap(map: Frame) {
  const fields = new Map(pairsOf(map).map(([name, value]) => [textOf(name), value]));
  const text = (name: string) => harmless(textOf(fields.get(name) ?? { type: 'null' }));
  return { fields, text };
}

function readArgument(map: Frame): Argument {
  const { fields, text } = readMap(map);
  const flags = itemsOf(fields.get('flags')).map(textOf);
  return {
    name: text('display_text') || text('name'),
    type: text('type'),
    token: text('token') || undefined,
    optional: flags.includes('optional'),
    multiple: flags.includes('multiple'),
    multipleToken: flags.includes('multiple_token'),
    children: itemsOf(fields.get('arguments')).map(readArgument),
  };
}
