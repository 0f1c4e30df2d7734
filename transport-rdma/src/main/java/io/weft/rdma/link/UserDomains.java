package io.weft.rdma.link;

import io.weft.core.access.UserAccount;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * A node's protection domains, one for each account and device. An rkey is easily guessed, and
 * valid for every queue pair in its domain, so only the domains keep users apart. Each lasts until
 * its last link and ring are gone. For the control thread.
 */
final class UserDomains {
  /**
   * Identifies a domain. Accounts are compared by identity, so a user who has lost a right gets a
   * new domain.
   */
  private record Key(UserAccount account, long device) {}

  private final Map<Key, ExposedRings> domains = new HashMap<>();

  /** Keeps the account's domain on an id's device for as long as a link lives. */
  ExposedRings enter(ResourceScope link, UserAccount account, CmId id) throws IOException {
    Key key = new Key(account, id.context());
    ExposedRings known = domains.get(key);
    if (known != null && known.domain().tryRetain()) {
      link.own(known.domain());
      return known;
    }
    ExposedRings fresh = new ExposedRings(link.own(SharedDomain.on(id)));
    domains.put(key, fresh);
    fresh.domain().onFree(() -> domains.remove(key, fresh));
    return fresh;
  }
}
