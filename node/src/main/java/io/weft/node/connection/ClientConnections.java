package io.weft.node.connection;

import io.weft.core.access.UserAccount;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;
import io.weft.core.transport.NodeLink;
import io.weft.node.access.Caller;
import io.weft.node.admin.BackupHandler;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.Initiator;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A node's client connections, and the client ids that they have claimed. For the node's thread.
 */
public final class ClientConnections {
  /** The backup that is being taken, if any. */
  final Set<BackupHandler> backups = new HashSet<>();

  private final Set<ClientConnection> all = new LinkedHashSet<>();

  /** The connections that have been opened and have not ended, by {@link ClientIdentity#id}. */
  private final Map<Long, ClientConnection> opened = new HashMap<>();

  /** The user who holds each client id. */
  private final Map<String, String> clientIds = new HashMap<>();

  private final UserCounts linksOfUsers = new UserCounts();
  private final UserCounts openedOfUsers = new UserCounts();
  private long accepted;

  /**
   * Takes over a link. {@code onBlocked} runs when the connection has output that must wait for
   * credit.
   */
  public ClientConnection accept(
      ConnectionContext node, NodeLink link, Caller caller, Runnable onBlocked) {
    ClientConnection connection =
        new ClientConnection(node, this, ++accepted, link, caller, onBlocked);
    all.add(connection);
    linksOfUsers.add(caller.account(), 1);
    if (node.guard().isSwamped(all.size(), caller.account(), linksOfUsers.of(caller.account()))) {
      String reason =
          "The node has no room for another connection (its maxConnections, or the user's)";
      node.audit()
          .recordRefusal(
              Initiator.client(caller.account().name(), caller.address()),
              AuditEvent.of("connect"),
              reason);
      connection.disconnect(reason);
    }
    return connection;
  }

  /** Registers a connection under its client's id, in place of that client's earlier connection. */
  void open(ClientConnection connection, ClientIdentity client, RequestGuard guard)
      throws RefusedException {
    ClientConnection earlier = opened.get(client.id());
    if (earlier != null) {
      earlier.close();
    }
    guard.checkConnections(
        opened.size() + 1, client.account(), openedOfUsers.of(client.account()) + 1);
    opened.put(client.id(), connection);
    openedOfUsers.add(client.account(), 1);
  }

  void claim(String clientId, UserAccount user) throws RefusedException {
    if (clientIds.putIfAbsent(clientId, user.name()) != null) {
      throw new RefusedException(
          ErrorCode.INVALID_CLIENT_ID,
          "Another connection has the client id " + Printable.quote(clientId));
    }
  }

  /** Whether a connection of this user has claimed a client id here. */
  public boolean holds(String user, String clientId) {
    return user.equals(clientIds.get(clientId));
  }

  /** Frees the ids of a connection that has ended, though its link may still be open. */
  void onEnded(ClientIdentity client) {
    opened.remove(client.id());
    openedOfUsers.add(client.account(), -1);
    clientIds.remove(client.clientId());
  }

  void onClosed(ClientConnection connection, Caller caller) {
    all.remove(connection);
    linksOfUsers.add(caller.account(), -1);
  }

  /** Sends a notification to the connection with an id, if that is connected. */
  public void tell(Reply notification, long id) {
    ClientConnection connection = opened.get(id);
    if (connection != null) {
      connection.tell(notification);
    }
  }

  public boolean isConnected(long id) {
    return opened.containsKey(id);
  }

  public int count() {
    return all.size();
  }

  /** Adds a row for each connection, and one for each of its plain subscribers. */
  public void describe(
      List<NodeSnapshot.Client> connections, List<NodeSnapshot.Subscriber> subscribers) {
    for (ClientConnection each : all) {
      NodeSnapshot.Client row = each.describe();
      connections.add(row);
      each.readers()
          .forEach(
              reader -> subscribers.add(new NodeSnapshot.Subscriber(row.number(), reader.lag(0))));
    }
  }

  /** The links of the connections that have been opened. */
  public List<Reply.PartitionSnapshot.Link> links() {
    return opened.entrySet().stream()
        .map(each -> new Reply.PartitionSnapshot.Link(each.getValue().number(), each.getKey()))
        .toList();
  }

  /** Housekeeping, about once a second. */
  public void tick() {
    List.copyOf(all).forEach(ClientConnection::tick);
  }

  /** Tells the clients what they must know of new policies. */
  public void onPolicies() {
    all.forEach(ClientConnection::onPolicies);
  }

  public void disconnectAll(String reason) {
    List.copyOf(all).forEach(connection -> connection.disconnect(reason));
  }
}
