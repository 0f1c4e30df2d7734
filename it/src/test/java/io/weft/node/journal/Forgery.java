package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import java.util.zip.CRC32C;

/** Puts checksums right, so that a fuzzer's changes reach the code behind them. */
public final class Forgery {
  private Forgery() {}

  public static void seal(String name, byte[] file) {
    if (!FileFormat.isSegment(name)) {
      sealUpTo(file, file.length);
      return;
    }
    sealUpTo(file, FileFormat.SEGMENT_HEADER);
    for (int at = FileFormat.SEGMENT_HEADER;
        isRecord(file, at);
        at += RecordLayout.size(file, at)) {
      CRC32C body = new CRC32C();
      body.update(file, at + RecordLayout.HEADER, RecordLayout.length(file, at));
      RecordLayout.sealBody(file, at, body);
      RecordLayout.sealHeader(file, at, RecordLayout.slot(file, at), FileFormat.identity(file));
    }
  }

  private static void sealUpTo(byte[] file, int end) {
    Bytes.putInt(file, end - Integer.BYTES, FileFormat.checksum(file, 0, end - Integer.BYTES));
  }

  private static boolean isRecord(byte[] file, int at) {
    int room = file.length - at - RecordLayout.HEADER;
    return room >= 0
        && Bytes.getInt(file, at) != 0
        && RecordLayout.length(file, at) >= 0
        && RecordLayout.length(file, at) <= room;
  }
}
