// Lua 5.1's objects, as its C code lays them out. An instance of one of these classes is an address.

export enum Type {
  Nil = 0,
  Boolean = 1,
  LightUserdata = 2,
  Number = 3,
  String = 4,
  Table = 5,
  Function = 6,
  Userdata = 7,
  Upvalue = 10,
}

export enum Mark {
  Whites = 0x03,
  Black = 0x04,
  /** Ours, on a string: see strings.ts. Lua uses this bit only on tables and userdata. */
  Keyed = 0x08,
  /** Never collected. */
  Fixed = 0x20,
  /** Ours: see scripts/patch-vm.mjs. */
  Frozen = 0x80,
}

export const VALUE_SIZE = 16;
export const NODE_SIZE = 32;
const FRAME_SIZE = 24;

export function addressOf<T>(object: T): usize {
  return changetype<usize>(object);
}

export function isNull<T>(object: T): bool {
  return changetype<usize>(object) === 0;
}

@unmanaged
export class Value {
  number: f64;
  type: Type;

  /** A boolean, or the address of an object. */
  @inline get word(): usize {
    return load<usize>(addressOf(this));
  }

  @inline get string(): LuaString {
    return changetype<LuaString>(this.word);
  }

  @inline get table(): Table {
    return changetype<Table>(this.word);
  }

  @inline get closure(): Closure {
    return changetype<Closure>(this.word);
  }

  @inline get isTruthy(): bool {
    const type = this.type;
    return type > Type.Boolean || (type === Type.Boolean && this.word !== 0);
  }

  /** Whether it is an object that the collector has not reached. */
  @inline get isWhite(): bool {
    return this.type >= Type.String && (changetype<LuaObject>(this.word).marks & Mark.Whites) !== 0;
  }

  /** A neighbour, on a stack or in an array. */
  @inline plus(count: isize): Value {
    return changetype<Value>(addressOf(this) + count * VALUE_SIZE);
  }

  @inline countUpTo(end: Value): i32 {
    return <i32>(addressOf(end) - addressOf(this)) >> 4;
  }

  @inline isBelow(other: Value): bool {
    return addressOf(this) < addressOf(other);
  }

  @inline copy(source: Value): void {
    const type = source.type;
    store<u64>(addressOf(this), load<u64>(addressOf(source)));
    this.type = type;
  }

  @inline setNumber(number: f64): void {
    this.number = number;
    this.type = Type.Number;
  }

  /** It writes all eight bytes, or a copy soon after would wait for the store to reach the cache. */
  @inline set(type: Type, word: usize): void {
    store<u64>(addressOf(this), <u64>word);
    this.type = type;
  }

  @inline setString(string: LuaString): void {
    this.set(Type.String, addressOf(string));
  }

  @inline clearUpTo(end: Value): void {
    for (let value: Value = this; value.isBelow(end); value = value.plus(1)) value.type = Type.Nil;
  }
}

@unmanaged
export class LuaObject {
  next: LuaObject;
  type: u8;
  marks: u8;
}

@unmanaged
export class LuaString extends LuaObject {
  keyword: u8;
  /** Ours: a byte of padding, in which the host may note what the string means. */
  tag: u8;
  hash: u32;
  length: usize;

  /** They end with a zero. */
  @inline get bytes(): usize {
    return addressOf(this) + offsetof<LuaString>();
  }
}

/** An entry of a table's hash part. */
@unmanaged
export class Node {
  valueBits: u64;
  valueType: Type;
  unused: u32;
  keyBits: u64;
  keyType: Type;
  next: Node;

  @inline get value(): Value {
    return changetype<Value>(this);
  }

  @inline get key(): Value {
    return changetype<Value>(addressOf(this) + VALUE_SIZE);
  }

  @inline plus(count: isize): Node {
    return changetype<Node>(addressOf(this) + count * NODE_SIZE);
  }

  @inline holds(key: LuaString): bool {
    return this.key.string === key && this.keyType === Type.String;
  }
}

/** The hash part of every table that has none, in the VM's constants. */
export const NO_NODES = changetype<Node>(8704);

@unmanaged
export class Table extends LuaObject {
  /** Remembers which metamethods the table lacks. */
  absentMethods: u8;
  logNodeCount: u8;
  metatable: Table;
  array: Value;
  nodes: Node;
  /** No node from here up is free. */
  freeEnd: Node;
  nextGray: Table;
  arraySize: u32;

  @inline get nodeCount(): u32 {
    return 1 << (<u32>this.logNodeCount);
  }

  /** Where the chain for this key starts. */
  @inline home(key: LuaString): Node {
    return this.nodes.plus(key.hash & (this.nodeCount - 1));
  }

  /** Null unless the number is a position in the array part. */
  @inline element(position: f64): Value {
    const whole = <i32>position;
    if (<f64>whole !== position || <u32>(whole - 1) >= this.arraySize) return changetype<Value>(0);
    return this.array.plus(whole - 1);
  }
}

@unmanaged
export class Prototype extends LuaObject {
  constants: Value;
  code: usize;
  children: usize;
  lines: usize;
  locals: usize;
  upvalueNames: usize;
  source: LuaString;
  upvalueNameCount: i32;
  constantCount: i32;
  instructionCount: i32;
  lineCount: i32;
  childCount: i32;
  localCount: i32;
  firstLine: i32;
  lastLine: i32;
  nextGray: LuaObject;
  upvalueCount: u8;
  parameterCount: u8;
  varargFlags: u8;
  registerCount: u8;
}

@unmanaged
export class Upvalue extends LuaObject {
  /** On a stack while the upvalue is open, and then in the upvalue itself. */
  value: Value;
  unused: u32;
  /** While it is open, it is in a ring of all such. Once it is closed, its value lies here. */
  previousOpen: Upvalue;
  nextOpen: Upvalue;
  rest: u64;

  @inline get isClosed(): bool {
    return addressOf(this.value) === addressOf(this) + offsetof<Upvalue>('previousOpen');
  }
}

@unmanaged
export class Closure extends LuaObject {
  isC: bool;
  upvalueCount: u8;
  nextGray: LuaObject;
  globals: Table;
  /** For a C function, its index in the module's table of functions instead. */
  prototype: Prototype;

  @inline get cFunction(): u32 {
    return <u32>addressOf(this.prototype);
  }

  @inline get firstCUpvalue(): Value {
    return changetype<Value>(addressOf(this) + 24);
  }

  @inline upvalue(index: u32): Upvalue {
    return load<Upvalue>(addressOf(this) + index * 4, offsetof<Closure>());
  }

  @inline setUpvalue(index: u32, upvalue: Upvalue): void {
    store<Upvalue>(addressOf(this) + index * 4, upvalue, offsetof<Closure>());
  }
}

/** One call that is under way. */
@unmanaged
export class Frame {
  base: Value;
  callee: Value;
  top: Value;
  nextInstruction: usize;
  /** -1 for all. */
  wantedResults: i32;
  tailCalls: i32;

  @inline plus(count: isize): Frame {
    return changetype<Frame>(addressOf(this) + count * FRAME_SIZE);
  }
}

@unmanaged
export class Thread extends LuaObject {
  status: u8;
  top: Value;
  base: Value;
  shared: Shared;
  frame: Frame;
  nextInstruction: usize;
  stackEnd: Value;
  stack: Value;
  lastFrame: Frame;
  frames: Frame;
  stackSize: i32;
  frameCount: i32;
  cCalls: u16;
  cCallsAtResume: u16;
  hookMask: u8;
  allowsHook: bool;
  hookPeriod: i32;
  hookCount: i32;
  hook: usize;
  globals: u64;
  globalsType: u64;
  environment: u64;
  environmentType: u64;
  /** The highest on the stack comes first. */
  openUpvalues: Upvalue;
  nextGray: LuaObject;
  errorJump: usize;
  errorHandler: usize;

  @inline get argumentCount(): i32 {
    return this.base.countUpTo(this.top);
  }

  @inline push(): Value {
    const top = this.top;
    this.top = top.plus(1);
    return top;
  }
}

export enum Phase {
  SweepingStrings = 2,
  SweepingObjects = 3,
}

/** What the threads of a VM have in common. */
@unmanaged
export class Shared {
  stringBuckets: usize;
  stringCount: u32;
  bucketCount: u32;
  allocator: usize;
  allocatorData: usize;
  /** With `Mark.Fixed`. */
  currentWhite: u8;
  phase: u8;
  nextBucketToSweep: u32;
  /** All but the strings, newest first. */
  objects: LuaObject;
  nextLinkToSweep: usize;
  gray: LuaObject;
  grayAgain: Table;
  weak: LuaObject;
  toFinalize: LuaObject;
  buffer: usize;
  bufferLength: usize;
  bufferSize: usize;
  threshold: usize;
  totalBytes: usize;
  liveBytes: usize;

  /** The ring of open upvalues starts here. */
  @inline get openUpvalues(): Upvalue {
    return changetype<Upvalue>(addressOf(this) + 120);
  }

  @inline get stringMetatable(): Table {
    return load<Table>(addressOf(this), 152 + Type.String * 4);
  }

  /** `__index` */
  @inline get indexName(): LuaString {
    return load<LuaString>(addressOf(this), 188);
  }

  /** Makes a new object known to the collector. */
  @inline adopt(object: LuaObject, type: Type): void {
    object.next = this.objects;
    this.objects = object;
    object.type = <u8>type;
    object.marks = this.currentWhite & <u8>Mark.Whites;
  }

  /** Keeps an object that the sweep has yet to free, and that is wanted again. */
  @inline revive(object: LuaObject): void {
    const marks = object.marks;
    if (marks & ~this.currentWhite & Mark.Whites) object.marks = marks ^ <u8>Mark.Whites;
  }

  /** A table that the collector has scanned must be scanned again once it holds something new. */
  @inline noteStore(table: Table, value: Value): void {
    if ((table.marks & Mark.Black) !== 0 && value.isWhite) {
      table.marks &= ~(<u8>Mark.Black);
      table.nextGray = this.grayAgain;
      this.grayAgain = table;
    }
  }
}

/** The main thread and then `Shared`, in one block. At a fixed address, their fields need no bounds checks. */
export const STATE = memory.data(376, 8);
export const SHARED = changetype<Shared>(STATE + offsetof<Thread>());
