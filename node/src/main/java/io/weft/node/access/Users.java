package io.weft.node.access;

import io.weft.core.access.Credential;
import io.weft.core.access.UserAccount;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node's users, reloaded when the users file changes. Any thread may call. */
public final class Users {
  /** Stands for a node without users, where every client is {@link UserAccount#TRUSTED}. */
  public static final Users NONE = new Users(AuditLog.NONE);

  private static final System.Logger LOG = System.getLogger("io.weft.access");

  private final AuditLog audit;
  private volatile @Nullable WatchedFile file;
  private volatile Map<String, UserAccount> accounts = Map.of();
  private volatile SecretChange secretChange = SecretChange.NONE;

  private Users(AuditLog audit) {
    this.audit = audit;
  }

  /** Reads the file that the settings name, if any. The exception's message is for users. */
  public static Users of(Settings settings) throws IOException {
    return of(settings, AuditLog.NONE);
  }

  /** The same, with a log for their logins and for changes to the file. */
  public static Users of(Settings settings, AuditLog audit) throws IOException {
    String name = settings.get(NodeSettings.USERS);
    if (name.isEmpty()) {
      return NONE;
    }
    Users users = new Users(audit);
    users.file =
        new WatchedFile(
            name, "users", LOG, audit, (path, before, lines) -> users.apply(path, lines));
    if (users.accounts.isEmpty()) {
      throw new IOException(Printable.quote(name) + " has no users. Add one with weft user add.");
    }
    return users;
  }

  /** One user with no rights, who must log in by a password. */
  public static Users only(String name, Credential credential, SecretChange change) {
    Users users = new Users(AuditLog.NONE);
    users.secretChange = change;
    users.accounts = Map.of(name, new UserAccount(name, credential, Set.of()));
    return users;
  }

  public SecretChange secretChange() {
    return secretChange;
  }

  /** Where these users' logins are recorded. */
  public AuditLog audit() {
    return audit;
  }

  /** Whether a client must log in. */
  public boolean areRequired() {
    return !equals(NONE);
  }

  /** Whether a trusted certificate in a user's name counts as that user's login. */
  public boolean acceptCertificates() {
    return file != null;
  }

  public @Nullable UserAccount find(String name) {
    return accounts.get(name);
  }

  /** See {@link WatchedFile#refresh}. */
  public void refresh() {
    WatchedFile watched = file;
    if (watched != null) {
      watched.refresh();
    }
  }

  private List<AuditEvent> apply(Path from, List<String> lines) throws IOException {
    Map<String, UserAccount> next = new HashMap<>(UsersFile.parse(from, lines));
    List<AuditEvent> changes = file == null ? List.of() : UserChanges.between(accounts, next);
    for (UserAccount old : accounts.values()) {
      UserAccount newer = next.get(old.name());
      if (newer != null && old.growInto(newer)) {
        next.put(old.name(), old);
      }
    }
    Collection<UserAccount> before = accounts.values();
    accounts = Map.copyOf(next);
    before.stream().filter(old -> !old.equals(next.get(old.name()))).forEach(UserAccount::revoke);
    return changes;
  }
}
