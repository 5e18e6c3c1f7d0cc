// Random Lua programs that end soon, and note only what every Lua 5.1 must agree on.

import { readFileSync } from 'node:fs';
import { Random } from '@russet/bytes/internals';

const PRELUDE = readFileSync(new URL('prelude.lua', import.meta.url), 'latin1');

type Kind = 'number' | 'string' | 'any' | 'list' | 'table' | 'function';

interface Scope {
  variables: { name: string; kind: Kind }[];
  depth: number;
  hasVarargs: boolean;
  mayBreak: boolean;
  mayYield: boolean;
  /** Inside `pcall`. */
  mayFail: boolean;
}

class ProgramWriter {
  private names = 0;

  /**
   * The collector takes deleted keys out of tables, which moves later ones. So either it runs only when told, and
   * the program notes the order of `pairs` and the `#` of tables with holes, or it runs at an odd pace.
   */
  constructor(
    private readonly random: Random,
    private readonly notesOrder: boolean,
  ) {}

  program(): string {
    const pace = this.notesOrder
      ? "collectgarbage('stop')"
      : `collectgarbage('setpause', ${this.pick(0, 100, 200)}) collectgarbage('setstepmul', ${this.pick(5, 110, 200, 400)})`;
    const scope = {
      variables: [],
      depth: 0,
      hasVarargs: false,
      mayBreak: false,
      mayYield: false,
      mayFail: false,
    };
    return `local function collect() collectgarbage() ${pace} end collect()
${PRELUDE}
${this.block(scope, 20)}
collectgarbage('setpause', 200) collectgarbage('setstepmul', 200) collectgarbage('restart')
return log`;
  }

  private pick<T>(...choices: T[]): T {
    return choices[this.random.below(choices.length)];
  }

  private either(...makers: (false | (() => string))[]): string {
    return (this.pick(...makers.filter(Boolean)) as () => string)();
  }

  private several(most: number, make: () => string, least = 0): string {
    return Array.from({ length: least + this.random.below(most - least + 1) }, make).join(', ');
  }

  private declare(scope: Scope, kind: Kind): string {
    const name = `${kind[0]}${this.names++}`;
    scope.variables.push({ name, kind });
    return name;
  }

  /** One of the latest, as a function may have only 60 upvalues. */
  private variable({ variables }: Scope, kind: Kind): string | undefined {
    return this.pick(...variables.filter((each) => each.kind === kind).slice(-5))?.name;
  }

  private value(scope: Scope, kind: Kind, depth = 3): string {
    const known = depth <= 0 || this.random.below(3) === 0 ? this.variable(scope, kind) : undefined;
    return known ?? this[kind](scope, depth - 1);
  }

  private number(scope: Scope, depth: number): string {
    if (depth < 0)
      return this.pick(
        '0',
        '1',
        '2',
        '7',
        '(-3)',
        '0.1',
        '2.5',
        '1e-5',
        '123456789',
        '99999999999999',
        '1e15',
      );
    const of = (kind: Kind) => this.value(scope, kind, depth);
    return this.either(
      () => `finite(${of('number')} ${this.pick('+', '-', '*', '/')} ${of('number')})`,
      () => `(whole(${of('number')}) ${this.pick('% 7', '% -4', '^ 2', '+ "15"')})`,
      () => `math.${this.pick('min', 'max')}(${of('number')}, ${of('number')})`,
      () => `#${of(this.pick('string', 'list'))}`,
      () => `finite(tonumber(${this.pick(`tostring(${of('number')})`, of('string'))}) or 0)`,
      () => `(${this.condition(scope, depth)} and ${of('number')} or ${of('number')})`,
      () => `(${of('list')}[${this.random.below(5)}] or 4)`,
      () => `(${this.call(scope, depth)})`,
    );
  }

  private string(scope: Scope, depth: number): string {
    if (depth < 0)
      return this.pick(
        "('')",
        "('a')",
        "('key')",
        "('12')",
        "('a\\0b')",
        "('some:longer:name')",
        "('xyz'):rep(1400)",
      );
    const of = (kind: Kind) => this.value(scope, kind, depth);
    const text = () => of(this.pick('string', 'number'));
    const numeric = () => this.pick('%d', '%05d', '%.2f', '%12.4f', '%f', '%g', '%s', '%.14g');
    return this.either(
      () => `short(${text()} .. ${text()}${this.pick('', ` .. ${text()}`)})`,
      () =>
        `short(('${this.pick('%s', '%8s', '%-3s', '%.2s')}|${numeric()}'):format(${text()}, ${of('number')}))`,
      () => `${of('string')}:${this.pick('sub(2)', 'sub(-3)', 'sub(1, 5)', 'upper()', 'reverse()')}`,
      () => `short((${of('string')}:gsub('%d', ${this.pick("'#'", "{['1'] = 'one'}", 'tostring')})))`,
      () => `short(table.concat(${of('list')}${this.pick('', ", ','")}))`,
      () => `tostring(${text()})`,
      () => `type(${of('any')})`,
    );
  }

  private any(scope: Scope, depth: number): string {
    const of = (kind: Kind) => this.value(scope, kind, depth);
    return this.either(
      () => this.pick('(nil)', '(true)', '(false)'),
      () => of(this.pick('number', 'string')),
      depth >= 0 && (() => of(this.pick('list', 'table'))),
      depth >= 0 && (() => `(${of('any')} ${this.pick('and', 'or', '==')} ${of('any')})`),
      depth >= 0 && (() => `${of('table')}[${this.key(scope, depth)}]`),
      scope.hasVarargs && (() => this.pick('(...)', "select('#', ...)")),
    );
  }

  /** Numbers, without holes. */
  private list(scope: Scope, depth: number): string {
    const count = this.random.below(12) === 0 ? 60 : 5;
    return `({${this.several(count, () => this.value(scope, 'number', Math.min(depth, 1)))}})`;
  }

  private table(scope: Scope, depth: number): string {
    const any = () => this.value(scope, 'any', depth);
    const field = () =>
      this.either(
        any,
        () => `[${this.key(scope, depth)}] = ${any()}`,
        () => `x = ${any()}`,
      );
    return this.either(
      () => '({})',
      depth >= 0 && (() => `({${this.several(6, field)}})`),
      () => `setmetatable({n = ${this.random.below(3)}}, object)`,
      scope.hasVarargs && (() => this.pick('({...})', '({1, ...})')),
    );
  }

  private key(scope: Scope, depth = 1): string {
    const small = () => `whole(${this.value(scope, 'number', depth)})`;
    return this.either(
      () => this.pick("'x'", "'a'", "'b'", '1', '2', '3', '0', '1.5', 'true'),
      () => `${small()} % 20`,
      () => `'k' .. ${small()} % 30`,
      () => this.value(scope, 'string', 0),
    );
  }

  private condition(scope: Scope, depth: number): string {
    const of = (kind: Kind) => this.value(scope, kind, depth);
    return this.either(
      () => `${of('number')} ${this.pick('<', '<=', '>', '>=', '==', '~=')} ${of('number')}`,
      () => `${of('string')} ${this.pick('==', '~=')} ${of('string')}`,
      () => `${this.pick('', 'not ')}${of('any')}`,
      depth > 0 &&
        (() =>
          `(${this.condition(scope, depth - 1)} ${this.pick('and', 'or')} ${this.condition(scope, depth - 1)})`),
    );
  }

  /** Each function takes a number and anything, and returns a number first. */
  private call(scope: Scope, depth: number): string {
    const rest = this.pick(
      '',
      ', nil',
      `, ${this.value(scope, 'any', depth)}, 5`,
      scope.hasVarargs ? ', ...' : '',
    );
    return `${this.variable(scope, 'function') ?? 'finite'}(${this.value(scope, 'number', depth)}${rest})`;
  }

  private function(outer: Scope): string {
    const scope = this.inside(outer, {
      hasVarargs: this.pick(true, false),
      mayBreak: false,
      mayYield: false,
    });
    const named = scope.hasVarargs && this.pick(true, false) ? [] : (['number', 'any'] as const);
    const parameters = [
      ...named.map((kind) => this.declare(scope, kind)),
      ...(scope.hasVarargs ? ['...'] : []),
    ];
    const body = this.block(scope, 4);
    const results = this.either(
      () => this.call(scope, 1),
      () => [this.value(scope, 'number'), this.several(3, () => this.value(scope, 'any', 1), 1)].join(', '),
      scope.hasVarargs && (() => '1, ...'),
    );
    return `function(${parameters.join(', ')}) if isTired() then return 0 end\n${body}\nreturn ${results} end`;
  }

  private inside(outer: Scope, changes: Partial<Scope> = {}): Scope {
    return { ...outer, variables: [...outer.variables], depth: outer.depth + 1, ...changes };
  }

  private block(scope: Scope, length: number): string {
    const statement = () =>
      scope.depth < 4 && this.random.below(3) === 0 ? this.compound(scope) : this.simple(scope);
    return Array.from({ length }, () => `${statement()};`).join('\n');
  }

  private simple(scope: Scope): string {
    const of = (kind: Kind) => this.value(scope, kind);
    const kind = this.pick<Kind>('number', 'string', 'any', 'list', 'table');
    const [assigned, list, table] = ([kind, 'list', 'table'] as const).map((each) =>
      this.variable(scope, each),
    );
    const local = () => {
      const value = of(kind);
      return `local ${this.declare(scope, kind)} = ${value}`;
    };
    const fill = () =>
      `for i = 1, ${this.random.below(40)} do ${table}[${this.pick('i', "'k' .. i", 'i * 3', '20 - i')}] = i end`;
    return this.either(
      local,
      local,
      () => `note(${this.several(3, () => of(this.pick('number', 'string', 'any')), 1)})`,
      () => `note(${this.call(scope, 2)})`,
      () => `callSaved(${this.random.below(4)}, ${of('number')})`,
      assigned !== undefined && (() => `${assigned} = ${of(kind)}`),
      table !== undefined && (() => `${table}[${this.key(scope)}] = ${this.pick('nil', of('any'))}`),
      table !== undefined && (() => this.either(fill, () => this.walk(table))),
      list !== undefined && (() => this.changeList(list, of('number'))),
      scope.mayBreak && (() => `if ${this.condition(scope, 1)} then break end`),
      scope.mayYield && (() => `note(coroutine.yield(${this.several(2, () => of('any'))}))`),
      scope.mayFail && (() => this.risk(scope)),
      () =>
        this.either(
          () => (this.notesOrder ? 'collect()' : `collectgarbage('step', ${this.pick(0, 1, 30)})`),
          () => `note(survivors('${this.pick('k', 'v', 'kv')}', saved, ${this.random.below(20)}))`,
          () => `for i = 1, 40 do local garbage = {i .. 'g', function() return i end} end`,
        ),
    );
  }

  private changeList(list: string, number: string): string {
    return this.pick(
      `table.insert(${list}, ${number})`,
      `table.insert(${list}, 1, ${number})`,
      `${list}[#${list} + 1] = 3`,
      `note(table.remove(${list}))`,
      `table.sort(${list}${this.pick('', ', function(a, b) return a > b end')})`,
      `note(unpack(${list}${this.pick('', ', 2', ', 1, 7')}))`,
    );
  }

  private walk(table: string): string {
    const change = this.pick('', `if #show(k) % 2 == 0 then ${table}[k] = nil end`, `${table}[k] = 0`);
    const iterator = this.pick(`pairs(${table})`, `next, ${table}`, `ipairs(${table})`);
    if (!this.notesOrder) return `for k in ${iterator} do ${change} end note(short(sortedEntries(${table})))`;
    return `for k, v in ${iterator} do note(k, v) ${change} end note(#${table}, unpack(${table}, 1, 4))`;
  }

  /** Operands of any type, for which there may be a metamethod, a conversion or an error. */
  private risk(scope: Scope): string {
    const [a, b] = [0, 1].map(() => this.value(scope, this.pick('any', 'table'), 1));
    const operation = this.pick(
      'a + b',
      'a .. b',
      '-a',
      'a < b',
      'a <= b',
      'a == b',
      'a[b]',
      'a(b)',
      'a:twice(3)',
    );
    // Strings are ordered by the locale.
    const guard = operation.includes('<') ? "type(a) == 'string' or " : '';
    return this.either(
      () => `do local a, b = ${a}, ${b} note(${guard}${operation}) end`,
      () =>
        `if ${this.condition(scope, 1)} then error(${this.pick("'text'", "'bare', 0", '{}', '7', '')}) end`,
    );
  }

  private compound(scope: Scope): string {
    const loop = this.inside(scope, { mayBreak: true });
    const branch = () => this.block(this.inside(scope), 3);
    const apart = (changes: Partial<Scope>) =>
      this.block(
        this.inside(scope, { hasVarargs: true, mayBreak: false, mayYield: false, mayFail: true, ...changes }),
        5,
      );
    const range = () => this.pick('1, 3', '3, 1, -1', '0.5, 1.5, 0.5', '1, 0', "'1', 2");
    return this.either(
      () => `if ${this.condition(scope, 2)} then\n${branch()}\nelse\n${branch()}\nend`,
      () => `for ${this.declare(loop, 'number')} = ${range()} do\n${this.block(loop, 3)}\nend`,
      () => `for _, ${this.declare(loop, 'number')} in ipairs({4, 5}) do\n${this.block(loop, 3)}\nend`,
      () => `do local left = 3 while left > 0 do left = left - 1;\n${this.block(loop, 3)}\nend end`,
      () => `do local left = 2 repeat left = left - 1;\n${this.block(loop, 3)}\nuntil left == 0 end`,
      () => `saved[${this.random.below(4)}] = ${this.function(scope)}`,
      () => {
        const value = this.function(scope);
        return `local ${this.declare(scope, 'function')} = ${value}`;
      },
      () =>
        `note(outcome(pcall(function(...)\n${apart({})}\nreturn ... end, ${this.value(scope, 'any')}, nil)))`,
      () => `note(xpcall(function(...)\n${apart({})}\nend, function(e) return type(e) end))`,
      () => `do local co = coroutine.create(function(...)\n${apart({ mayYield: true })}\nend)
for i = 1, ${this.pick(1, 2, 6)} do note(coroutine.resume(co, i, 'in')) end note(coroutine.status(co)) end`,
    );
  }
}

export function randomProgram(seed: number): string {
  return new ProgramWriter(new Random(seed), seed % 2 === 0).program();
}
