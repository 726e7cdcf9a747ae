/* The exit status of a process in which gpufault itself could not do what was asked. */
#ifndef GPUFAULT_EXIT_STATUS_H
#define GPUFAULT_EXIT_STATUS_H

enum { GF_EXIT_STATUS = 125 };

#endif
