import { Slice } from '@russet/bytes';
import { Marker } from '@russet/resp';
import { TextSink } from './text-sink';

const CR = 13;

/** Rewrites the engine's own RESP2, which is whole and well formed, as Upstash's JSON. Integers keep their digits. */
export class JsonReplies {
  readonly json = new TextSink();
  private at = 0;

  constructor(
    private readonly replies: Uint8Array,
    private readonly isBase64: boolean,
  ) {}

  /** The text of the next reply, if that is an error. */
  get error(): string | undefined {
    return this.replies[this.at] === Marker.Error ? String(this.peekLine()) : undefined;
  }

  /** Passes a status, or the count that begins an array. */
  skipLine(): void {
    this.takeLine();
  }

  /** The next reply, as `{"result": ...}` or `{"error": ...}`. */
  writeOne(): void {
    const marker = this.replies[this.at];
    if (marker === Marker.Error) {
      this.writeValue();
      return;
    }
    this.json.add('{"result":');
    // Clients take a whole result of OK as it is, and decode every other string.
    if (marker === Marker.Status && this.peekLine().latin1() === 'OK') this.json.add(`"${this.takeLine()}"`);
    else this.writeValue();
    this.json.add('}');
  }

  /** The remaining replies, as an array of those. */
  writeRest(): void {
    this.json.add('[');
    for (let isFirst = true; this.at < this.replies.length; isFirst = false) {
      if (!isFirst) this.json.add(',');
      this.writeOne();
    }
    this.json.add(']');
  }

  /** With no recursion, since a script's reply may be nested deeper than the stack. */
  private writeValue(): void {
    const itemsLeft: number[] = [];
    do {
      const marker = this.replies[this.at];
      const line = this.takeLine();
      const count = marker === Marker.Array ? Number(line.latin1()) : 0;
      if (count > 0) {
        itemsLeft.push(count);
        this.json.add('[');
        continue;
      }
      this.json.add(this.leaf(marker, line));
      for (; itemsLeft.length > 0 && --itemsLeft[itemsLeft.length - 1] === 0; itemsLeft.pop())
        this.json.add(']');
      if (itemsLeft.length > 0) this.json.add(',');
    } while (itemsLeft.length > 0);
  }

  private leaf(marker: Marker, line: Slice): string {
    if (marker === Marker.Error) return JSON.stringify({ error: String(line) });
    if (marker === Marker.Status) return this.quoted(line);
    if (marker === Marker.Integer) return line.latin1();
    if (line.is('-1')) return 'null';
    if (marker === Marker.Array) return '[]';
    const bulk = new Slice(this.replies, this.at, this.at + Number(line.latin1()));
    this.at = bulk.end + 2;
    return this.quoted(bulk);
  }

  private quoted(text: Slice): string {
    return this.isBase64 ? `"${btoa(text.latin1())}"` : JSON.stringify(String(text));
  }

  private peekLine(): Slice {
    return new Slice(this.replies, this.at + 1, this.replies.indexOf(CR, this.at));
  }

  private takeLine(): Slice {
    const line = this.peekLine();
    this.at = line.end + 2;
    return line;
  }
}
