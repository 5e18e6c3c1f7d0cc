// Makes up calls from the syntax that each command declares, so that a new command is fuzzed without a line here.

import type { Random } from '@russet/bytes/internals';
import { type Catalog, type Command, words } from '@russet/keyspace/host';
import { type ArgumentDoc, parseSyntax } from '../../packages/keyspace/src/catalog/syntax';
import { familyOf, MODULE_FAMILIES, MODULE_VALUES } from './module-values';

const EDGES = [
  ...words(
    `0 -0 -1 +1 01 1.5 1e3 1e400 5e-324 0x10 inf -inf nan 255 -1000 65536 2147483647 2147483648 -2147483649
    4294967296 281474976710655 9007199254740993 -9007199254740993 4611686018427387904 9223372036854775807
    -9223372036854775807 -9223372036854775808 9223372036854775808 18446744073709551615 0-0 1-* (0-1
    18446744073709551615-18446744073709551615 * + - $ > ( [ # [a- \\ *a*a*a*a*a*a*a*a*b __proto__ constructor`.replace(
      /\s+/g,
      ' ',
    ),
  ),
  ...['', ' ', '\0', 'a\r\n+OK', '\xff\xfe', 'x'.repeat(65), 'ab'.repeat(4500)],
];

const SMALL = words('0 1 1 2 2 3 5 10 -1 -2');
const IDS = words('0 1-1 2-0 3 4-1 5-1 1000000-0 1000000-1 - + > >');
const INDEXES = words('0 1 2 3 5 8 13 40 4095 4096 9000000 9007199254740992 18446744073709551614');
const ELEMENTS = words('a b c d e f 1 2 3 -7 300 70000 2.5');
const LIBRARY =
  "#!lua name=lib\nredis.register_function('run', function(_, args) return redis.call(unpack(args)) end)";
const RUN_ARGUMENTS = 'return redis.call(unpack(ARGV))';

/** Likely values, by the name of the argument. The first match counts. */
const LIKELY: [RegExp, string[]][] = [
  [/^unix-time-seconds$/, words('999 1000 1001 1005 9000')],
  [/^unix-time-milliseconds$/, words('999000 1000000 1000100 1005000 9000000')],
  [/^(db|destination-db|index[12]|cursor|bit)$/, words('0 0 1')],
  [/^(group|consumer|pid|iid|library-name|fieldset-name)$/, words('g g g lib')],
  [/(^|-|last)id$/, IDS],
  [/^(min|max)$/, words('0 1 (2 5 -1 -inf +inf - + [a (d')],
  [/^(longitude|latitude)$/, words('13.3 13.4 38.1 -85.05 85.05 180')],
  [/^(radius|width|height)$/, words('0 100 30000')],
  [/^encoding$/, words('u1 u8 i5 i32 u63 i64')],
  [/pattern|channel|prefix/, words('* # a string* hash*->a nosort')],
  [/^(field|member\d?|element|pivot|value|message|arg)$/, ELEMENTS],
  [/^function-code$/, [LIBRARY]],
  [/^username$/, words('default ann ann')],
  [/^rule$/, words('on nopass >a <a ~* %R~s* %W~* &a +@all -@write +get +select|0 (~a) (+set ~b) reset')],
];

/** The commands that use up time on purpose, or fail on purpose. */
const NOT_FUZZED = ['debug', 'pfselftest'];
/** The first would make huge requests valid. The others become part of new streams, and settings are not fed. */
const FIXED_SETTINGS = ['proto-max-bulk-len', 'stream-idmp-duration', 'stream-idmp-maxsize'];
const FEW_CALLS = ['server', 'connection', 'pubsub'];
const KEY_GROUPS = [...words('string hyperloglog hash list set sorted-set stream array'), ...MODULE_FAMILIES];
const GROUP_OF_KEYS: Record<string, string> = { bitmap: 'string', geo: 'sorted-set' };

/** Strings hold one byte per character. */
export class CallMaker {
  /** Strings from recent replies: IDs, digests and DUMP payloads that no list could foresee. */
  private readonly seen = ['a'];
  private readonly commands: Command[];
  private readonly syntaxes = new Map<Command, ArgumentDoc[]>();

  constructor(
    private readonly catalog: Catalog,
    private readonly random: Random,
  ) {
    this.commands = catalog.all.filter(({ name }) => !NOT_FUZZED.includes(name));
  }

  remember(text: string): void {
    this.seen[this.random.below(Math.min(8, this.seen.length + 1))] = text;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.random.below(items.length)];
  }

  oneIn(odds: number): boolean {
    return this.random.below(odds) === 0;
  }

  next(): string[] {
    let command = this.pick(this.commands);
    while (FEW_CALLS.includes(command.group) && !this.oneIn(5)) command = this.pick(this.commands);
    if (!this.syntaxes.has(command)) this.syntaxes.set(command, parseSyntax(command.spec.syntax ?? ''));
    const name = command.fullName.split('|');
    const args = this.sequence(this.syntaxes.get(command) as ArgumentDoc[], command);
    while (this.oneIn(5)) this.mutate(args);
    return this.oneIn(40) ? ['eval', RUN_ARGUMENTS, '0', ...name, ...args] : [...name, ...args];
  }

  private mutate(args: string[]): void {
    const at = this.random.below(args.length + 1);
    const word = this.pick([this.pick(EDGES), this.pick(EDGES), this.pick(args) ?? '', this.pick(this.seen)]);
    args.splice(at, this.random.below(2), ...(this.oneIn(4) ? [] : [word]));
  }

  /** `numkeys`, `numfields` and the like mostly agree with the list that follows them. */
  private sequence(docs: ArgumentDoc[], command: Command): string[] {
    let count: number | undefined;
    return docs.flatMap((doc) => {
      if (doc.flags.includes('optional') && !this.oneIn(3)) return [];
      if (/^num(keys|fields|ids)$/.test(doc.name)) {
        count = 1 + this.random.below(3);
        return [doc.token ?? [], String(count)].flat();
      }
      const times = doc.flags.includes('multiple') ? (count ?? this.pick([1, 1, 1, 2, 3, 12])) : 1;
      return Array.from({ length: times }, (_, i) => {
        const hasToken = doc.token !== undefined && (i === 0 || doc.flags.includes('multiple_token'));
        return [...(hasToken ? [doc.token as string] : []), ...this.argument(doc, command)];
      }).flat();
    });
  }

  private argument({ type, name, arguments: parts = [] }: ArgumentDoc, command: Command): string[] {
    if (type === 'pure-token') return [];
    if (type === 'block') return this.sequence(parts, command);
    if (type === 'oneof') return this.sequence([this.pick(parts)], command);
    if (type === 'key') return [this.key(command)];
    if (this.oneIn(10)) return [this.pick(EDGES)];
    return [name === '...' ? 'GET' : this.pick(this.likely(name, command))];
  }

  private key(command: Command): string {
    const { group } = command;
    const own = group === 'module' ? familyOf(command) : (GROUP_OF_KEYS[group] ?? group);
    return (KEY_GROUPS.includes(own) && !this.oneIn(12) ? own : this.pick(KEY_GROUPS)) + this.random.below(3);
  }

  private likely(name: string, command: Command): string[] {
    const { group } = command;
    if (/^(serialized-value|digest|sha1|data)$/.test(name) || this.oneIn(30)) return this.seen;
    if (name === 'parameter')
      return [...this.catalog.settings.keys()].filter((each) => !FIXED_SETTINGS.includes(each));
    if (name.startsWith('command')) return this.commands.map((each) => each.name);
    if (group === 'module')
      return MODULE_VALUES.find(([pattern]) => pattern.test(`${familyOf(command)} ${name}`))?.[1] ?? SMALL;
    if (group === 'stream' && /^(start|end)$/.test(name)) return IDS;
    if (group === 'array' && /^(index|start|end)$/.test(name)) return INDEXES;
    return LIKELY.find(([pattern]) => pattern.test(name))?.[1] ?? SMALL;
  }
}
