package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import java.util.zip.CRC32C;

/** Puts checksums right, so that a fuzzer's changes reach the code behind them. */
public final class Forgery {
  private Forgery() {}

  public static void seal(String name, byte[] file) {
    if (!Format.isSegment(name)) {
      sealUpTo(file, file.length);
      return;
    }
    sealUpTo(file, Format.SEGMENT_HEADER);
    for (int at = Format.SEGMENT_HEADER; isRecord(file, at); at += Records.size(file, at)) {
      CRC32C body = new CRC32C();
      body.update(file, at + Records.HEADER, Records.length(file, at));
      Records.sealBody(file, at, body);
      Records.sealHeader(file, at, Records.slot(file, at), Format.identity(file));
    }
  }

  private static void sealUpTo(byte[] file, int end) {
    Bytes.putInt(file, end - Integer.BYTES, Format.checksum(file, 0, end - Integer.BYTES));
  }

  private static boolean isRecord(byte[] file, int at) {
    int room = file.length - at - Records.HEADER;
    return room >= 0
        && Bytes.getInt(file, at) != 0
        && Records.length(file, at) >= 0
        && Records.length(file, at) <= room;
  }
}
