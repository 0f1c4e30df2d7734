package io.weft.core.settings;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The IPv4 multicast groups that a node may use for notices. A group is its address as a number.
 * Notices by UDP take the last one, and the fabric's own take the others.
 */
public record GroupRange(int first, int last) {
  private static final int MOST = 1025;
  private static final String ADDRESS = "(\\d{1,3}(?:\\.\\d{1,3}){3})";
  private static final Pattern FORM = Pattern.compile(ADDRESS + "(?: ?- ?" + ADDRESS + ")?");
  private static final String EXPECTED =
      "an IPv4 multicast address from 224.0.1.0 on, or a range of up to "
          + MOST
          + " such as 239.192.118.0-239.192.118.64";

  static GroupRange parse(String text) {
    Matcher parts = FORM.matcher(text);
    Setting.require(parts.matches(), EXPECTED);
    int first = parseGroup(parts.group(1));
    int last = parts.group(2) == null ? first : parseGroup(parts.group(2));
    Setting.require(first <= last && last - first < MOST, EXPECTED);
    return new GroupRange(first, last);
  }

  private static int parseGroup(String address) {
    int group = 0;
    for (String part : address.split("\\.", -1)) {
      int value = Integer.parseInt(part);
      Setting.require(value <= 0xFF, EXPECTED);
      group = (group << Byte.SIZE) | value;
    }
    Setting.require(isGroup(group), EXPECTED);
    return group;
  }

  /**
   * Whether an address is a multicast group's, and not one of the network's own in 224.0.0.0/24.
   */
  public static boolean isGroup(int address) {
    return address >>> 28 == 0xE && address >>> 8 != 0xE00000;
  }

  /** The group of the fabric's multicast for a number. Consecutive numbers spread evenly. */
  public int forFabric(long number) {
    return first + Math.floorMod(number, Math.max(1, last - first));
  }

  /**
   * The group of all notices by UDP. There is only one because Linux lets a socket join only 20,
   * and a socket that is bound to its group receives no other traffic.
   */
  public int forUdp() {
    return last;
  }

  public static InetAddress addressOf(int group) throws UnknownHostException {
    return InetAddress.getByAddress(ByteBuffer.allocate(Integer.BYTES).putInt(group).array());
  }

  @Override
  public String toString() {
    return format(first) + "-" + format(last);
  }

  private static String format(int group) {
    return (group >>> 24)
        + "."
        + ((group >> 16) & 0xFF)
        + "."
        + ((group >> 8) & 0xFF)
        + "."
        + (group & 0xFF);
  }
}
