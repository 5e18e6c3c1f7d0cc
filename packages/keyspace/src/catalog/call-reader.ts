import { parseInt64, type Slice } from '@russet/bytes/internals';
import type { NamedArguments } from './additions';
import { type ArgumentDoc, parseSyntax } from './syntax';

/** An argument that has its place, or options that may come in any order. */
type Step = ArgumentDoc | ArgumentDoc[];

/** Tells the options of a call from its keys and values, by the command's syntax. It is the handler that finds faults. */
export class CallReader {
  private readonly steps: Step[] = [];

  constructor(syntax: string) {
    const docs = parseSyntax(syntax);
    while (docs.length > 0) {
      const last = this.steps.at(-1);
      if (!isOption(docs[0])) this.steps.push(...docs.splice(0, 1));
      else if (Array.isArray(last)) last.push(...takeOption(docs));
      else this.steps.push(takeOption(docs));
    }
  }

  /** `from` is the index after the command's name. */
  read(args: Slice[], from: number): NamedArguments {
    const walk = new Walk(args, from);
    for (const step of this.steps) {
      if (Array.isArray(step)) walk.takeOptions(step);
      else walk.take(step);
    }
    return walk.named;
  }
}

function isOption({ token, type, arguments: parts = [] }: ArgumentDoc): boolean {
  if (token !== undefined) return true;
  return type === 'oneof' ? parts.every(isOption) : type === 'block' && isOption(parts[0]);
}

function isOptional({ flags }: ArgumentDoc): boolean {
  return flags.includes('optional');
}

/** The first option, and those inside it that can also stand alone, as LIMIT can without MAXLEN before it. */
function takeOption(docs: ArgumentDoc[]): ArgumentDoc[] {
  let count = 1;
  // A required option has no brackets to say that it takes the plain arguments after it: `GROUP group consumer`.
  for (let i = 1; !isOptional(docs[0]) && i < docs.length; i++) {
    if (!isOption(docs[i])) count = i + 1;
    else if (!isOptional(docs[i])) break;
  }
  const parts = docs.splice(0, count);
  const option: ArgumentDoc =
    count === 1 ? parts[0] : { name: '', type: 'block', flags: [], arguments: parts };
  return [option, ...(option.arguments ?? []).filter((part) => isOptional(part) && isOption(part))];
}

class Walk {
  readonly named = new Map<string, Slice>();

  constructor(
    private readonly args: Slice[],
    private at: number,
  ) {}

  takeOptions(options: ArgumentDoc[]): void {
    for (;;) {
      const option = options.find((each) => this.startsHere(each));
      if (option === undefined) return;
      this.take(option);
    }
  }

  take(doc: ArgumentDoc): void {
    const { name, type, token, flags, arguments: parts = [] } = doc;
    if (isOption(doc) && !this.startsHere(doc)) return;
    if (token !== undefined) this.note(token, 1);
    if (type === 'block') {
      for (const part of parts) this.take(part);
    } else if (type === 'oneof') {
      const choice = parts.find((part) => this.startsHere(part)) ?? parts.find((part) => !isOption(part));
      if (choice !== undefined) this.take(choice);
    } else if (type !== 'pure-token') {
      this.note(
        name,
        flags.includes('multiple') && !flags.includes('multiple_token') ? this.listLength() : 1,
      );
    }
  }

  private startsHere({ token, type, arguments: parts = [] }: ArgumentDoc): boolean {
    if (this.at >= this.args.length) return false;
    if (token !== undefined) return this.args[this.at].is(token.toLowerCase());
    return type === 'block' ? this.startsHere(parts[0]) : parts.some((part) => this.startsHere(part));
  }

  /** A list is as long as `numkeys` says, or else takes the rest. */
  private listLength(): number {
    const stated = this.named.get('numkeys');
    const count = stated && Number(parseInt64(stated));
    return count !== undefined && count > 0 ? count : this.args.length;
  }

  private note(name: string, count: number): void {
    if (this.at < this.args.length && !this.named.has(name)) this.named.set(name, this.args[this.at]);
    this.at += count;
  }
}
