import { type Lua, MAX_NESTING } from '../../lua';
import { Scanner, type Token } from './scanner';
import { ARRAY_MARK, readSetting, SETTINGS } from './settings';

export function decode(lua: Lua): number {
  if (lua.size !== 1) lua.failArgument(1, 'expected 1 argument');
  const { bytes, start, length } = lua.checkBytes(1);
  if (length >= 2 && (bytes[start] === 0 || bytes[start + 1] === 0)) {
    lua.fail('JSON parser does not support UTF-16 or UTF-32');
  }
  new Decoder(lua, new Scanner(lua, start, readSetting(lua, SETTINGS.decodeInvalid) === 1)).document();
  return 1;
}

class Decoder {
  private readonly maxDepth: number;
  private readonly marksArrays: boolean;

  constructor(
    private readonly lua: Lua,
    private readonly scanner: Scanner,
  ) {
    this.maxDepth = Math.min(readSetting(lua, SETTINGS.decodeDepth), MAX_NESTING);
    this.marksArrays = readSetting(lua, SETTINGS.markArrays) === 1;
  }

  document(): void {
    this.value(this.scanner.next(), 0);
    this.expect(this.scanner.next(), 'T_END', 'the end');
  }

  /** Leaves on the stack the value that starts with `token`. The scanner has pushed it, if it is a scalar. */
  private value(token: Token, depth: number): void {
    if (token === 'T_OBJ_BEGIN') this.object(depth + 1);
    else if (token === 'T_ARR_BEGIN') this.array(depth + 1);
    else if (token !== 'T_STRING' && token !== 'T_NUMBER' && token !== 'T_BOOLEAN') {
      this.expect(token, 'T_NULL', 'value');
    }
  }

  private object(depth: number): void {
    const { lua, scanner } = this;
    this.pushTable(depth);
    let token = scanner.next();
    if (token === 'T_OBJ_END') return;
    for (; ; token = scanner.next()) {
      this.expect(token, 'T_STRING', 'object key string');
      this.expect(scanner.next(), 'T_COLON', 'colon');
      this.value(scanner.next(), depth);
      lua.setEntry();
      token = scanner.next();
      if (token === 'T_OBJ_END') return;
      this.expect(token, 'T_COMMA', 'comma or object end');
    }
  }

  private array(depth: number): void {
    const { lua, scanner } = this;
    this.pushTable(depth);
    if (this.marksArrays) this.markArray();
    let token = scanner.next();
    if (token === 'T_ARR_END') return;
    for (let position = 1; ; position++, token = scanner.next()) {
      this.value(token, depth);
      lua.setElement(position);
      token = scanner.next();
      if (token === 'T_ARR_END') return;
      this.expect(token, 'T_COMMA', 'comma or array end');
    }
  }

  private pushTable(depth: number): void {
    if (depth > this.maxDepth || !this.lua.reserve(6)) {
      this.lua.fail(`Found too many nested data structures (${depth}) at character ${this.scanner.column}`);
    }
    this.lua.pushTable();
  }

  private markArray(): void {
    const { lua } = this;
    lua.pushTable();
    lua.pushBoolean(true);
    lua.setField(ARRAY_MARK);
    lua.setFrozen(-1, true);
    lua.setMetatable();
  }

  private expect(token: Token, wanted: Token, description: string): void {
    if (token === wanted) return;
    this.lua.fail(`Expected ${description} but found ${token} at character ${this.scanner.column}`);
  }
}
