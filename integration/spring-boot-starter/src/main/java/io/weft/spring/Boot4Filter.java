package io.weft.spring;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;

/**
 * Keeps Boot 4's auto-configurations out of a Boot 3 application. The starter brings them, because
 * Boot 4 has no JmsTemplate without them; Boot 3 has its own under other names, which would clash.
 */
final class Boot4Filter implements AutoConfigurationImportFilter {
  private static final Pattern BROUGHT =
      Pattern.compile("org\\.springframework\\.boot\\.(jms|transaction|persistence)\\..*");

  @Override
  public boolean[] match(@Nullable String[] candidates, AutoConfigurationMetadata metadata) {
    boolean boot3 = SpringBootVersion.getVersion().startsWith("3.");
    boolean[] kept = new boolean[candidates.length];
    for (int i = 0; i < kept.length; i++) {
      String name = candidates[i];
      kept[i] = !(boot3 && name != null && BROUGHT.matcher(name).matches());
    }
    return kept;
  }
}
