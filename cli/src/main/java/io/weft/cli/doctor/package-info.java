/** What {@code weft doctor} checks between this host and a node, and the report that it writes. */
@Internal
@NullMarked
package io.weft.cli.doctor;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
