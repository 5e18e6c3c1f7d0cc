/** The byte that opens each kind of RESP value. */
export enum Marker {
  Boolean = 35,
  Bulk = 36,
  Map = 37,
  BigNumber = 40,
  Array = 42,
  Status = 43,
  Double = 44,
  Error = 45,
  Integer = 58,
  Verbatim = 61,
  Push = 62,
  Null = 95,
  Attribute = 124,
  Set = 126,
}
