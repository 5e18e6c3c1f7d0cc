import { Slice } from '@russet/bytes';
import { Explorer, type NamedFile } from './explorer';

/** The page's own file is inside it, or else served beside it. */
function fileOf({ dataset: { name = '', size }, textContent }: HTMLElement): NamedFile {
  if (size)
    return { name, origin: { url: `${location.origin}${location.pathname}/file`, size: Number(size) } };
  return { name, origin: new Blob([Slice.fromLatin1(atob(textContent ?? '')).view() as BlobPart]) };
}

const carrier = document.getElementById('file');
carrier?.remove();
new Explorer().start(carrier ? fileOf(carrier) : undefined);
