package io.weft.core.protocol;

import java.util.HexFormat;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An XA transaction branch's id, with both parts in hexadecimal. */
public record BranchId(int format, String global, String branch) implements Xid {
  private static final Pattern PART = Pattern.compile("([0-9a-f]{2}){0,64}");

  public BranchId {
    checkParts(global, branch);
  }

  /** Throws unless both are an Xid's parts in hexadecimal. */
  public static void checkParts(String global, String branch) {
    if (!PART.matcher(global).matches() || !PART.matcher(branch).matches()) {
      throw new IllegalArgumentException("Each part of an Xid has up to 64 bytes");
    }
  }

  public static BranchId of(Xid xid) {
    return new BranchId(
        xid.getFormatId(), hex(xid.getGlobalTransactionId()), hex(xid.getBranchQualifier()));
  }

  private static String hex(byte @Nullable [] bytes) {
    return bytes == null ? "" : HexFormat.of().formatHex(bytes);
  }

  @Override
  public int getFormatId() {
    return format;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return HexFormat.of().parseHex(global);
  }

  @Override
  public byte[] getBranchQualifier() {
    return HexFormat.of().parseHex(branch);
  }

  @Override
  public String toString() {
    return format + ":" + global + ":" + branch;
  }
}
