import { readInt32, Slice, wordAddressable } from '@russet/bytes/internals';
import { corrupt, RdbError, unsupported } from '../errors';
import { isReadableVersion, Opcode, VALKEY_VERSION } from '../format';
import { INCOMPLETE, type Input } from './input';
import { ItemTag, readModuleId, skipKeyMetadata, skipModuleItems } from './module';
import { PieceParser, type PieceTaker } from './pieces';
import { atOnce, type Reading } from './reading';
import type { Directive, KeyRecord } from './records';
import type { Skimmer } from './skim';
import { readList, readString, StringTable } from './string-table';
import { ValueParser } from './value-parser';

const HEADER_BYTES = 9;
const SHORT_KEY = 256;
const FIRST_VERSION_WITH_CHECKSUM = 5;

/**
 * Reads one record at a time. One that turns out incomplete leaves no trace, so it can be tried again, unless
 * its value has begun to go to the taker in pieces: the next call then carries on with it.
 */
export class RecordParser {
  /** The key of the record being read, once it is known. */
  currentKey: Slice | undefined = undefined;
  /** A value that is cut off within this many bytes is tried again whole, which is quicker than in pieces. */
  patience = 0;
  private version = 0;
  private restOfValue: Reading | undefined = undefined;
  /** The key of a value in pieces outlasts the input's bytes. */
  private readonly keyRoom = wordAddressable(SHORT_KEY);
  private readonly keyText = new StringTable();
  private readonly values = new ValueParser();
  private readonly record: KeyRecord = {
    kind: 'key',
    offset: 0,
    size: 0,
    db: 0,
    key: new Slice(),
    expiresAt: undefined,
    idleSeconds: undefined,
    frequency: undefined,
    metadata: undefined,
    value: this.values.value,
  };

  constructor(private readonly taker?: PieceTaker | Skimmer) {}

  get isWithinValue(): boolean {
    return this.restOfValue !== undefined;
  }

  read(input: Input): KeyRecord | Directive {
    if (this.restOfValue !== undefined) return this.readOn(this.restOfValue);
    this.currentKey = undefined;
    if (this.version === 0) return this.readHeader(input);
    const opcode = input.byte();
    return (opcode >= Opcode.Template && this.readDirective(input, opcode)) || this.readKey(input, opcode);
  }

  private readHeader(input: Input): Directive {
    const header = new Slice(input.bytes, input.take(HEADER_BYTES), input.at).latin1();
    const [, redis, valkey] = /^REDIS(\d{4})|^VALKEY(\d{3})/.exec(header) ?? corrupt('not an RDB file');
    const version = Number(redis ?? valkey);
    if (version === 0 || !isReadableVersion(version) || (version === VALKEY_VERSION) !== Boolean(valkey)) {
      throw new RdbError('version', `RDB version ${version} cannot be read`);
    }
    this.version = version;
    return { kind: 'header', version };
  }

  private readKey(input: Input, firstByte: number): KeyRecord {
    const { record } = this;
    record.expiresAt = record.idleSeconds = record.frequency = record.metadata = undefined;
    let type = firstByte;
    while (type >= Opcode.Template && this.readAttribute(input, type)) type = input.byte();
    this.values.expect(type, this.version);
    this.currentKey = this.keyText.readOne(input, record.key);
    const { taker, values } = this;
    if (taker !== undefined && 'skim' in taker)
      return this.readIfWhole(input) ? record : this.startValue(taker.skim(input, values));
    if (taker === undefined || !values.layout.isDivisible) values.read(input);
    // A stream's groups are checked by building them, which a taker does anyway.
    else if (record.value.typeName === 'stream' || !this.readIfWhole(input))
      return this.readInPieces(input, taker);
    return record;
  }

  private readIfWhole(input: Input): boolean {
    const start = input.at;
    try {
      this.values.read(input);
      return true;
    } catch (error) {
      if (error !== INCOMPLETE || input.wantedEnd - start <= this.patience) throw error;
      input.at = start;
      return false;
    }
  }

  private readInPieces(input: Input, taker: PieceTaker): KeyRecord {
    const roomForString = (length: number) => taker.roomForString(this.record, length);
    return this.startValue(new PieceParser(input, this.values, taker.loader, roomForString).read());
  }

  private startValue(reading: Reading): KeyRecord {
    const { record } = this;
    const { key } = record;
    const kept = key.length <= SHORT_KEY ? this.keyRoom : new Uint8Array(key.length);
    key.point(kept, 0, key.copyTo(kept, 0));
    record.metadata = record.metadata?.clone();
    this.restOfValue = reading;
    return this.readOn(reading);
  }

  private readOn(restOfValue: Reading): KeyRecord {
    atOnce(restOfValue);
    this.restOfValue = undefined;
    return this.record;
  }

  private readAttribute(input: Input, opcode: Opcode): boolean {
    const { record } = this;
    const start = input.at;
    if (opcode === Opcode.ExpiryMs) record.expiresAt = input.signed();
    else if (opcode === Opcode.ExpirySeconds) record.expiresAt = readInt32(input.bytes, input.take(4)) * 1000;
    else if (opcode === Opcode.Idle) record.idleSeconds = Number(input.unsigned());
    else if (opcode === Opcode.Frequency) record.frequency = input.byte();
    else if (opcode !== Opcode.KeyMetadata) return false;
    else {
      skipKeyMetadata(input);
      record.metadata = new Slice(input.bytes, start, input.at);
    }
    return true;
  }

  /** Undefined for the opcodes that open a key's record. */
  private readDirective(input: Input, opcode: Opcode): Directive | undefined {
    switch (opcode) {
      case Opcode.Aux:
        return { kind: 'aux', name: readString(input), value: readString(input) };
      case Opcode.Function:
        return { kind: 'function', source: readString(input) };
      case Opcode.DraftFunction:
        return unsupported('a function has the pre-release format of Redis 7.0');
      case Opcode.SelectDatabase:
        this.record.db = input.length();
        return { kind: 'select', db: this.record.db };
      case Opcode.DatabaseSize:
        return { kind: 'database-size', db: this.record.db, ...readSizes(input) };
      case Opcode.SlotSize:
        return { kind: 'slot-size', slot: input.length(), ...readSizes(input) };
      case Opcode.KeyMetadata:
        return this.version === VALKEY_VERSION ? readSlotImport(input) : undefined;
      case Opcode.Template:
        return this.readTemplate(input);
      case Opcode.ModuleAux:
        return readModuleAux(input);
      case Opcode.End:
        return { kind: 'end', checksum: this.readChecksum(input) };
      default:
        return undefined;
    }
  }

  private readTemplate(input: Input): Directive {
    const id = input.length();
    const fields = readList(input, readString);
    if (this.values.templates.has(id)) corrupt(`hash template ${id} is defined twice`);
    this.values.templates.set(id, fields);
    return { kind: 'template', id, fields };
  }

  /** Zero means that none was computed. */
  private readChecksum(input: Input): bigint | undefined {
    if (this.version < FIRST_VERSION_WITH_CHECKSUM) return undefined;
    return BigInt.asUintN(64, BigInt(input.signed())) || undefined;
  }
}

function readSizes(input: Input) {
  return { keys: input.length(), expiringKeys: input.length() };
}

function readSlotImport(input: Input): Directive {
  const job = readString(input);
  return { kind: 'slot-import', job, ranges: readList(input, () => [input.length(), input.length()]) };
}

function readModuleAux(input: Input): Directive {
  const start = input.at;
  const module = readModuleId(input);
  if (input.length() !== ItemTag.Unsigned) corrupt("a module's data does not say when it is loaded");
  const when = input.length() === 1 ? 'before' : 'after';
  skipModuleItems(input);
  return { kind: 'module-aux', module, when, body: new Slice(input.bytes, start, input.at).clone() };
}
