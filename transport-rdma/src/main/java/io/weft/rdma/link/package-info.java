/**
 * A link on an RC queue pair: its credit, its buffers, its loans, and how its two ends meet. May
 * use {@code feed}, {@code cm} and {@code verbs}.
 */
@Internal
@NullMarked
package io.weft.rdma.link;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
