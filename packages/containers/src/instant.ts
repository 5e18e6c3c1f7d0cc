import { Context } from './context';
import { Footprint } from './stream/footprint';

/**
 * One structure as it was at an instant, to be read a little at a time while the structure goes on changing.
 * The structure tells its image just before each change, and the image copies the element or node
 * concerned, unless that has been read or copied already. A structure has one image at a time.
 */
export interface Image {
  /** Stops watching the structure. */
  close(): void;
}

/** The images of one value, and the memory for their copies, which is outside the value's heap and goes with this. */
export class Instant {
  private readonly images = new Set<Image>();
  private ownContext: Context | undefined = undefined;
  private ownFootprint: Footprint | undefined = undefined;

  constructor(private readonly source: Context) {}

  /** Its hashes differ from the value's, or the keys that a walk has yet to reach would crowd into few buckets. */
  get context(): Context {
    this.ownContext ??= new Context({ seed: this.source.hashSeed });
    return this.ownContext;
  }

  get footprint(): Footprint {
    this.ownFootprint ??= new Footprint(this.context.heap);
    return this.ownFootprint;
  }

  add<Added extends Image>(image: Added): Added {
    this.images.add(image);
    return image;
  }

  /** For an image that has been read to its end. */
  drop(image: Image): void {
    if (this.images.delete(image)) image.close();
  }

  end(): void {
    for (const image of this.images) this.drop(image);
  }
}
