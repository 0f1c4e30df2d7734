package io.weft.core.settings;

import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The replicas of a group: each one's name, and the address at which the others reach it. Two lists
 * that differ only in order, spaces or the case of a host are equal. Immutable.
 */
public record ReplicaList(SortedMap<String, Endpoint> addresses) {
  /** The most replicas of one group. */
  public static final int MOST = 9;

  /** The most machines of a cluster with several partitions, and so the most in a list. */
  public static final int MOST_MACHINES = 64;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,63}");
  private static final String SCHEME = "tcp";

  public ReplicaList {
    addresses = Collections.unmodifiableSortedMap(new TreeMap<>(addresses));
  }

  /**
   * Reads {@code a=HOST:PORT,b=HOST:PORT}.
   *
   * @throws IllegalArgumentException with what it expected
   */
  public static ReplicaList parse(String text) {
    ReplicaList replicaList = new ReplicaList(new TreeMap<>());
    for (String entry : text.replaceAll("\\h*=\\h*", "=").split("[,;\\h\\v]+", -1)) {
      int equals = entry.indexOf('=');
      if (!entry.isEmpty()) {
        Setting.require(equals > 0, "a list such as a=HOST:PORT,b=HOST:PORT,c=HOST:PORT");
        replicaList =
            replicaList.with(name(entry.substring(0, equals)), entry.substring(equals + 1));
      }
    }
    return replicaList;
  }

  static String name(String text) {
    Setting.require(
        NAME.matcher(text).matches(),
        "made of names of up to 64 letters, digits, '.', '_' and '-'");
    return text;
  }

  /** Reads an address as {@link #addressOf} writes it. */
  public static Endpoint address(String text) {
    Endpoint address;
    Setting.require(!text.contains("//"), "a list whose addresses are HOST:PORT, with no scheme");
    try {
      address = Endpoint.parse(SCHEME, text.toLowerCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "a list whose addresses are HOST:PORT (" + e.getMessage() + ")", e);
    }
    Setting.require(
        text.matches(".*:\\d+") && address.port() > 0, "a list that gives each replica's port");
    Setting.require(
        !address.isWildcard(), "a list of addresses at which the replicas can reach each other");
    return address;
  }

  /**
   * Adds a replica.
   *
   * @throws IllegalArgumentException with what it expected
   */
  public ReplicaList with(String name, String address) {
    Endpoint added = address(address);
    Setting.require(!contains(name), "a list that has each name once");
    Setting.require(!addresses.containsValue(added), "a list that has each address once");
    Setting.require(size() < MOST_MACHINES, "a list of at most " + MOST_MACHINES + " replicas");
    SortedMap<String, Endpoint> more = new TreeMap<>(addresses);
    more.put(name(name), added);
    return new ReplicaList(more);
  }

  public ReplicaList without(String name) {
    SortedMap<String, Endpoint> fewer = new TreeMap<>(addresses);
    fewer.remove(name);
    return new ReplicaList(fewer);
  }

  public Set<String> names() {
    return addresses.keySet();
  }

  public boolean contains(String name) {
    return addresses.containsKey(name);
  }

  public boolean containsAll(ReplicaList other) {
    return addresses.entrySet().containsAll(other.addresses.entrySet());
  }

  public int size() {
    return addresses.size();
  }

  public int majority() {
    return size() / 2 + 1;
  }

  public Endpoint endpointOf(String name) {
    return Objects.requireNonNull(addresses.get(name));
  }

  /** As {@code HOST:PORT}. */
  public String addressOf(String name) {
    return endpointOf(name).hostAndPort();
  }

  /** As {@link #parse} reads it. */
  @Override
  public String toString() {
    return names().stream()
        .map(name -> name + "=" + addressOf(name))
        .collect(Collectors.joining(","));
  }
}
