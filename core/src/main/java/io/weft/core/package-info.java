/** What both ends of a connection share. Uses no other module. */
@Internal
@NullMarked
package io.weft.core;

import org.jspecify.annotations.NullMarked;
