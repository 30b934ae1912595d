// Several files as one tar archive, for data that comes in several: a 10x matrix, FCS files or protein structures.

const BLOCK = 512;
const COMES_IN_SEVERAL = /\.(mtx|h5|h5ad|fcs|lmd|pdb|cif|ent)(\.gz)?$/i;

export function belongTogether(files) {
  return files.some((file) => COMES_IN_SEVERAL.test(file.name));
}

/** The archive only refers to the files, so none is read into memory. */
export function archiveOf(files) {
  const entries = files.map((file) => [entry("L", new Blob([`${file.name}\0`])), entry("0", file)]);
  const name = `${files.find((file) => COMES_IN_SEVERAL.test(file.name)).name.split(".")[0]} and ${files.length - 1} more.tar`;
  return new File([...entries.flat(2), new Uint8Array(2 * BLOCK)], name);
}

/** A header, the content and its padding. In GNU's format, an entry of type L holds the name of the next one. */
function entry(type, content) {
  const header = new Uint8Array(BLOCK);
  const write = (offset, text) => header.set(new TextEncoder().encode(text), offset);
  write(0, "file");
  write(100, "0000644");
  write(124, content.size.toString(8).padStart(11, "0"));
  write(148, " ".repeat(8)); // The checksum is taken with spaces in its own place.
  write(156, type);
  write(257, "ustar  ");
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  write(148, `${checksum.toString(8).padStart(6, "0")}\0`);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}
