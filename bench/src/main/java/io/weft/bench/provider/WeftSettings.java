package io.weft.bench.provider;

import java.util.List;

/**
 * How a Weft node that the benchmark starts, and its clients, differ from the defaults.
 *
 * @param urlOptions what follows the question mark in the clients' URL
 * @param nodeFlags arguments for {@code weft node}
 */
public record WeftSettings(String urlOptions, List<String> nodeFlags) {
  public boolean areDefaults() {
    return urlOptions.isEmpty() && nodeFlags.isEmpty();
  }

  /** Takes a URL without options. */
  public String addTo(String url) {
    return urlOptions.isEmpty() ? url : url + "?" + urlOptions;
  }

  @Override
  public String toString() {
    return areDefaults() ? "defaults" : "URL options [" + urlOptions + "], node flags " + nodeFlags;
  }
}
