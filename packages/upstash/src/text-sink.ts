import { Slice } from '@russet/bytes';
import { ReplyWriter } from '@russet/resp';

const BATCH_LENGTH = 64 * 1024;

/** Gathers text as UTF-8, so that millions of pieces do not fill the JavaScript heap. */
export class TextSink {
  private readonly bytes = new ReplyWriter();
  private batch = '';

  add(text: string): void {
    this.batch += text;
    if (this.batch.length >= BATCH_LENGTH) this.flush();
  }

  take(): Uint8Array<ArrayBuffer> {
    this.flush();
    if (this.bytes.overflowed) throw new RangeError('The response does not fit in memory');
    return this.bytes.take() as Uint8Array<ArrayBuffer>;
  }

  private flush(): void {
    this.bytes.raw(Slice.from(this.batch).view());
    this.batch = '';
  }
}
