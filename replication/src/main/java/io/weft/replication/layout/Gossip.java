package io.weft.replication.layout;

import io.weft.core.codec.RecordCodec;
import java.util.List;
import java.util.Map;

/**
 * What machines tell each other about the cluster. Each reports to one other, its <em>hub</em>, and
 * is answered with only what has changed, so the traffic grows with machines plus partitions.
 */
public sealed interface Gossip {
  RecordCodec<Gossip> CODEC = RecordCodec.extensible(Map.of(1, Report.class, 2, Answer.class));

  /** A partition's leader. Of two claims, the one with the later term holds. */
  record Leader(int partition, long term, String name) {}

  /**
   * A machine's client port, each address as HOST:PORT.
   *
   * @param advertised as clients reach it
   * @param inner as the other machines reach it
   */
  record Port(String name, String advertised, String inner) {}

  /**
   * How much of a hub's directory a machine has.
   *
   * @param run names one run of the hub's process
   */
  record Cursor(long run, long changes) {}

  /**
   * A machine's own state.
   *
   * @param version of its layout
   * @param layout that layout's text if the hub is known to lack it, and otherwise empty
   * @param leaders the leads that it has, and the first partition's leader
   * @param groups of the partitions that it leads
   */
  record Report(
      Port port,
      long version,
      String layout,
      Cursor cursor,
      List<Leader> leaders,
      List<GroupState> groups)
      implements Gossip {}

  /**
   * A hub's news.
   *
   * @param version of its layout
   * @param layout that layout's text if the caller lacks it, and otherwise empty
   * @param isController whether the hub leads the first partition, so that its layout is the latest
   * @param handOvers the leads that the caller is to give up: each in which term, and to whom
   */
  record Answer(
      long version,
      String layout,
      Cursor cursor,
      List<Leader> leaders,
      List<Port> ports,
      boolean isController,
      List<Leader> handOvers)
      implements Gossip {}
}
