/**
 * An operator's requests: purging, moving and deleting, statistics, and changes of membership. May
 * use {@code destination} and the packages that it may use.
 */
@Internal
@NullMarked
package io.weft.node.admin;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
