package io.weft.core.hello;

import io.weft.core.codec.Capabilities;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One round of a client's attempts to reach the node that serves a URL. It tries the URL's own
 * addresses first, since they are the ways that the user has chosen. Among replicas it goes on to
 * the leader that a follower names, or else to the replicas that it knows of. Last, it asks that
 * follower to relay. For one thread, and one use.
 */
public final class DialRound {
  /** How long a leader may seem busy or new, before it is taken to be out of reach. */
  private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** An attempt that has failed. The exception's message is for users. */
  public record Miss(Endpoint endpoint, IOException cause) {}

  private final List<Miss> misses = new ArrayList<>();
  private final List<Endpoint> listed;
  private final KnownGroup known;
  private final Settings settings;
  private final DialState dialState;
  private final long patienceMillis;
  private final boolean followsLeader;

  /** The partition whose leader is sought. A client that takes any is referred to the first's. */
  private final int partition;

  private final long beganNanos = System.nanoTime();
  private Endpoint endpoint;
  private @Nullable Referral referral;
  private boolean isLeaderReached;
  private boolean isDeadEnd;
  private boolean relaysAtOnce;

  /** Whether a replica has broken off a hello or has had no leader, as a new leader does. */
  private boolean isUnsettled;

  /** A follower that has named its leader. Its hello is kept open, in case it is to relay. */
  private record Referral(AddressRace.Reached follower, String leader) {}

  /**
   * Prepares a round.
   *
   * @param listed the URL's endpoints, in the order in which to try them
   * @param patienceMillis how long a replica may be silent
   */
  public DialRound(
      List<Endpoint> listed,
      KnownGroup known,
      Settings settings,
      DialState dialState,
      long patienceMillis) {
    this.listed = listed;
    this.known = known;
    this.settings = settings;
    this.dialState = dialState;
    this.patienceMillis = patienceMillis;
    followsLeader = settings.get(ClientSettings.FOLLOW_LEADER);
    partition = Math.max(0, dialState.partition);
    endpoint = listed.get(0);
  }

  /**
   * Has the round relay as soon as it misses the leader. That suits a connection for statistics.
   */
  public void relayAtOnce() {
    relaysAtOnce = true;
  }

  /** Returns the link, or null if {@link #misses} says why there is none. */
  public @Nullable ClientLink run() {
    dialState.process = 0;
    KnownGroup.Members members = known.members();
    boolean isKnown = members.group() != 0;
    try (AddressRace race =
        new AddressRace(settings, dialState, patienceMillis, isKnown, this::onUnreached)) {
      listed.forEach(each -> race.add(new AddressRace.Candidate(each, 0)));
      addReplicas(race, members.group(), members.addresses(), endpoint);
      for (AddressRace.Reached next = race.next(); next != null; next = race.next()) {
        ClientLink link = finish(next, race);
        if (link != null) {
          known.onLeaderReached(partition);
          return link;
        }
      }
      // Behind a balancer, the next round may land on a replica that answers.
      dialState.hasMetReplica |= isKnown && race.hasMetSilence();
      return referral != null && isOutOfReach(referral.leader(), race) ? relay(referral) : null;
    } catch (InterruptedIOException e) {
      misses.add(new Miss(endpoint, e));
      return null;
    } finally {
      if (referral != null) {
        referral.follower().handshake().close();
      }
    }
  }

  /**
   * Whether to give up on reaching the leader, and ask for a relay. A relayed connection never gets
   * RDMA or shared memory, so a leader that may only be busy or new is tried for five seconds, and
   * a silent one for two rounds.
   */
  private boolean isOutOfReach(String leader, AddressRace race) {
    if (isLeaderReached) {
      return false;
    } else if (relaysAtOnce || known.isOutOfReach(partition, leader)) {
      return true;
    } else if (isUnsettled || race.hasMetBusyPort()) {
      return known.wasMissed(partition, leader, beganNanos - BUSY_NANOS);
    }
    return !race.hasMetSilence() || known.wasMissed(partition, leader, beganNanos);
  }

  /** Where the link was made. */
  public Endpoint endpoint() {
    return endpoint;
  }

  public List<Miss> misses() {
    return misses;
  }

  /** Whether a follower had a leader, and could not lead this client to it. */
  public boolean isDeadEnd() {
    return isDeadEnd;
  }

  private void onUnreached(AddressRace.Candidate candidate, IOException cause) {
    // A certificate that does not name an address that the user never gave is no cause to give up.
    boolean isListed = candidate.group() == 0;
    misses.add(
        new Miss(
            candidate.endpoint(), isListed ? cause : new IOException(cause.getMessage(), cause)));
  }

  /** Adds addresses that a node has given, to be reached by the scheme of the given endpoint. */
  private void addReplicas(AddressRace race, long group, List<String> addresses, Endpoint like) {
    if (!followsLeader || group == 0) {
      return;
    }
    for (String each : addresses.stream().limit(ReplicaList.MOST + 1).toList()) {
      try {
        AddressRace.Candidate replica =
            new AddressRace.Candidate(Endpoint.parse(like.scheme(), each), group);
        if (referral == null) {
          race.add(replica);
        } else {
          // It may have become the leader since it was tried.
          race.addAgain(replica);
        }
      } catch (IllegalArgumentException e) {
        misses.add(
            new Miss(like, new IOException("it named a replica at " + Printable.quote(each), e)));
      }
    }
  }

  private @Nullable ClientLink finish(AddressRace.Reached node, AddressRace race)
      throws InterruptedIOException {
    endpoint = node.candidate().endpoint();
    dialState.moveTicket = null;
    try {
      return linked(Dialer.link(node.handshake(), dialState), node);
    } catch (NotLeaderException e) {
      misses.add(new Miss(endpoint, e));
      isUnsettled |= !e.answer().hasLeader();
      follow(node, e.answer(), race);
    } catch (IOException | ClientHandshake.Declined | MalformedException e) {
      misses.add(new Miss(endpoint, Dialer.failure(endpoint, e)));
      isLeaderReached |= isNamedLeader(node);
      isUnsettled = true;
      // Each replica has a users file of its own, and this one's may be behind the leader's.
      if (e instanceof LoginDeniedException && !dialState.hasMetReplica) {
        race.drop(any -> true);
      }
    } finally {
      if (referral == null || !referral.follower().equals(node)) {
        node.handshake().close();
      }
    }
    return null;
  }

  private boolean isNamedLeader(AddressRace.Reached node) {
    return referral != null && node.candidate().endpoint().hostAndPort().equals(referral.leader());
  }

  private ClientLink linked(ClientLink link, AddressRace.Reached node) {
    dialState.group = node.welcome().group();
    known.learn(dialState.group, node.handshake().ready().replicas());
    return link;
  }

  private void follow(AddressRace.Reached follower, NotLeaderReason answer, AddressRace race) {
    long group = follower.welcome().group();
    // A leader may advertise a balancer's address, at which a follower then names that address
    // again.
    isLeaderReached |= isNamedLeader(follower) && !answer.leader().equals(endpoint.hostAndPort());
    if (!followsLeader || !follower.welcome().capabilities().has(Capabilities.REFERRALS)) {
      isDeadEnd |= answer.hasLeader();
    } else if (referral == null && answer.leader().isEmpty()) {
      addReplicas(race, group, answer.replicas(), endpoint);
    } else if (referral == null) {
      referral = new Referral(follower, answer.leader());
      race.drop(
          each -> each.group() != 0 && !each.endpoint().hostAndPort().equals(answer.leader()));
      if (known.isOutOfReach(partition, answer.leader())) {
        race.drop(each -> each.group() != 0);
      } else {
        addReplicas(race, group, List.of(answer.leader()), endpoint);
      }
    }
  }

  private @Nullable ClientLink relay(Referral to) throws InterruptedIOException {
    AddressRace.Reached follower = to.follower();
    endpoint = follower.candidate().endpoint();
    dialState.moveTicket = null;
    try {
      follower.handshake().relay(follower.welcome().group(), 2 * patienceMillis);
      ClientLink link = linked(Dialer.relayedLink(follower.handshake()), follower);
      if (!relaysAtOnce) {
        known.onRelayed(partition, to.leader());
      }
      LogOnce.inform(
          System.getLogger("io.weft.hello"),
          "Connected through %s, which relays, since the leader at %s is out of reach. Its setting advertise can name another address."
              .formatted(endpoint, Printable.quote(to.leader())));
      return link;
    } catch (IOException | ClientHandshake.Declined | MalformedException e) {
      ClientHandshake.checkInterrupt();
      misses.add(
          new Miss(
              endpoint,
              new IOException(
                  endpoint + " could not relay to the leader: " + Printable.reason(e), e)));
      return null;
    }
  }
}
