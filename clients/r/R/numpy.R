# NumPy's .npy and .npz formats, in which numbers travel bit for bit.

npy_magic <- c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0)))

# An array of NumPy's type `descr`, from its bytes in row order.
npy <- function(bytes, descr, shape) {
  sides <- paste0(sprintf("%.0f,", shape), collapse = "")
  header <- sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sides)
  header <- paste0(header, strrep(" ", -(nchar(header) + 11) %% 64), "\n")
  c(npy_magic, writeBin(nchar(header), raw(), size = 2, endian = "little"), charToRaw(header), bytes)
}

# A vector, or a matrix. R keeps a matrix by columns, so NumPy sees its transpose.
npy_doubles <- function(values) {
  shape <- rev(dim(values) %||% length(values))
  values <- as.double(values)
  if (anyNA(values)) {
    values[is.na(values)] <- NaN # R's NA is a signalling NaN.
  }
  npy(writeBin(values, raw(), endian = "little"), "<f8", shape)
}

npy_integers <- function(values) {
  npy(writeBin(as.integer(values), raw(), endian = "little"), "<i4", length(values))
}

# Each text is padded with zeros to the longest. NA becomes empty.
npy_texts <- function(texts, shape = length(texts)) {
  points <- lapply(as_utf8(replace(texts, is.na(texts), "")), utf8ToInt)
  width <- max(1, lengths(points))
  padded <- integer(width * length(points))
  padded[sequence(lengths(points), from = width * (seq_along(points) - 1) + 1)] <- unlist(points)
  npy(writeBin(padded, raw(), endian = "little"), paste0("<U", width), shape)
}

npy_json <- function(value) {
  bytes <- to_json(value)
  npy(bytes, "|u1", length(bytes))
}

# A named list of arrays as one file. The same arrays give the same bytes, so the server stores them once.
npz <- function(arrays) {
  arrays <- arrays[lengths(arrays) > 0]
  folder <- withr::local_tempdir("consensa-")
  paths <- file.path(folder, paste0(names(arrays), ".npy"))
  Map(writeBin, arrays, paths)
  Sys.setFileTime(paths, as.POSIXct("2000-01-01"))
  archive <- file.path(folder, "arrays.npz")
  zip::zip(archive, paths, compression_level = 0, mode = "cherry-pick")
  file_bytes(archive)
}

file_bytes <- function(path) {
  readBin(path, "raw", file.size(path))
}

# The list of the `count` symmetric matrices of doubles in an .npy file.
read_npy_squares <- function(path, count, side) {
  connection <- withr::local_connection(file(path, "rb"))
  readBin(connection, "raw", file.size(path) - 8 * count * side^2) # The header.
  lapply(seq_len(count), function(index) {
    values <- readBin(connection, "double", side^2, endian = "little")
    dim(values) <- c(side, side)
    values
  })
}
