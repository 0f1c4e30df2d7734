package io.weft.core.settings;

import java.util.Arrays;
import java.util.List;

/**
 * What a URL such as {@code weft://host:7650?callTimeout=5000} or {@code (weft://a,weft://b)} says.
 *
 * @param endpoints at least one, in the order given; a vm endpoint is always alone
 */
public record ConnectionUrl(List<Endpoint> endpoints, Settings settings) {
  private static final int LONGEST = 16_384;

  public ConnectionUrl {
    endpoints = List.copyOf(endpoints);
  }

  /**
   * Reads a URL.
   *
   * @throws IllegalArgumentException with the cause. Of the URL it repeats only a scheme or an
   *     option's name, since any other part of a mistyped URL may be a password.
   */
  public static ConnectionUrl parse(String url) {
    String text = url.strip();
    Setting.require(!text.isEmpty(), "The URL is empty; write it as in weft://localhost:7650");
    Setting.require(text.length() <= LONGEST, "The URL has more than " + LONGEST + " characters");
    String[] parts = text.split("\\?", 2);
    List<Endpoint> endpoints = parseEndpoints(parts[0].strip());
    boolean embedded = endpoints.stream().anyMatch(each -> each.scheme().equals(Endpoint.VM));
    Setting.require(!embedded || endpoints.size() == 1, "A failover list cannot hold vm://");
    return new ConnectionUrl(
        endpoints, parts.length == 1 ? Settings.DEFAULTS : UrlOptions.parse(parts[1], embedded));
  }

  private static List<Endpoint> parseEndpoints(String text) {
    String listForm = "Write a failover list as in (weft://a:7650,weft://b:7650)?option=value";
    if (!text.startsWith("(")) {
      Setting.require(text.indexOf(',') < 0, listForm);
      return List.of(parseEndpoint(text));
    }
    Setting.require(text.endsWith(")"), listForm);
    return Arrays.stream(text.substring(1, text.length() - 1).split(",", -1))
        .map(each -> parseEndpoint(each.strip()))
        .toList();
  }

  private static Endpoint parseEndpoint(String text) {
    String[] parts = text.split("://", 2);
    Setting.require(parts.length == 2, "The scheme is missing; write it as in weft://host:7650");
    String address = parts[1].replaceFirst("/$", "");
    Setting.require(address.indexOf('/') < 0, "The URL cannot have a path after its host");
    Endpoint endpoint = Endpoint.parse(parts[0], address);
    Setting.require(
        endpoint.port() != 0 || endpoint.scheme().equals(Endpoint.VM),
        "The port cannot be 0; give the one that the node listens on");
    return endpoint;
  }
}
