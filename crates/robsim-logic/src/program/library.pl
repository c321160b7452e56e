% What every program may use. A user's own predicate of the same name takes the place of one of these, so none of them
% calls another that has a plain name.

member(X, [H|T]) :- '$member'(T, X, H).
memberchk(X, [H|T]) :- '$member'(T, X, H), !.
'$member'(_, X, X).
'$member'([H|T], X, _) :- '$member'(T, X, H).
'$in'(X, [H|T]) :- '$member'(T, X, H).

append([], L, L).
append([H|T], L, [H|R]) :- append(T, L, R).

select(X, [X|T], T).
select(X, [H|T], [H|R]) :- select(X, T, R).

reverse(L, R) :- '$onto'(L, [], R).
'$onto'([], R, R).
'$onto'([H|T], Done, R) :- '$onto'(T, [H|Done], R).

permutation([], []).
permutation(L, [H|T]) :- '$take'(H, L, R), permutation(R, T).
'$take'(X, [X|T], T).
'$take'(X, [H|T], [H|R]) :- '$take'(X, T, R).

flatten(L, F) :- '$flat'(L, [], R), F = R.
'$flat'(X, T, [X|T]) :- var(X), !.
'$flat'([], T, T) :- !.
'$flat'([H|L], T, F) :- !, '$flat'(H, R, F), '$flat'(L, T, R).
'$flat'(X, T, [X|T]).

last(L, X) :- '$onto'(L, [], [X|_]).

length(L, N) :- var(N), !, '$length'(L, 0, N).
length(L, N) :- '$whole'(length(L, N), N), N >= 0, '$sized'(N, L).
'$sized'(0, L) :- !, L = [].
'$sized'(N, [_|T]) :- M is N - 1, '$sized'(M, T).
'$length'([], N, N).
'$length'([_|T], K, N) :- M is K + 1, '$length'(T, M, N).

nth0(I, L, X) :- '$nth'(L, 0, I, X).
nth1(I, L, X) :- '$nth'(L, 1, I, X).
'$nth'([H|_], K, I, X) :- K == I, !, X = H.
'$nth'([X|_], K, K, X).
'$nth'([_|T], K, I, X) :- M is K + 1, '$nth'(T, M, I, X).

numlist(Low, High, L) :- Low =< High, findall(X, between(Low, High, X), L).
succ(A, B) :- ( integer(A) -> B is A + 1 ; B > 0, A is B - 1 ).

sum_list(L, S) :- '$fold'(L, +, 0, S).
max_list([H|T], M) :- '$fold'(T, max, H, M).
min_list([H|T], M) :- '$fold'(T, min, H, M).
'$fold'([], _, A, R) :- R is A.
'$fold'([H|T], F, A, R) :- E =.. [F, A, H], B is E, '$fold'(T, F, B, R).

subtract([], _, []).
subtract([H|T], L, R) :- ( \+ \+ '$in'(H, L) -> R = Q ; R = [H|Q] ), subtract(T, L, Q).
delete([], _, []).
delete([H|T], X, R) :- ( H \= X -> R = [H|Q] ; R = Q ), delete(T, X, Q).

include(_, [], []).
include(G, [H|T], R) :- ( call(G, H) -> R = [H|Q] ; R = Q ), include(G, T, Q).
exclude(_, [], []).
exclude(G, [H|T], R) :- ( call(G, H) -> R = Q ; R = [H|Q] ), exclude(G, T, Q).
maplist(_, []).
maplist(G, [A|As]) :- call(G, A), maplist(G, As).
maplist(_, [], []).
maplist(G, [A|As], [B|Bs]) :- call(G, A, B), maplist(G, As, Bs).
foldl(_, [], A, A).
foldl(G, [H|T], A, R) :- call(G, H, A, B), foldl(G, T, B, R).

aggregate_all(count, G, N) :- findall(x, G, L), '$length'(L, 0, N).
aggregate_all(sum(E), G, S) :- findall(E, G, L), '$fold'(L, +, 0, S).
aggregate_all(max(E), G, M) :- findall(E, G, [H|T]), '$fold'(T, max, H, M).
aggregate_all(min(E), G, M) :- findall(E, G, [H|T]), '$fold'(T, min, H, M).
aggregate_all(max(E, W), G, max(M, B)) :- findall(K-(V-W), (G, V is E, K is -V), L), keysort(L, [_-(M-B)|_]).
aggregate_all(min(E, W), G, min(M, B)) :- findall(V-W, (G, V is E), L), keysort(L, [M-B|_]).
aggregate_all(bag(X), G, L) :- findall(X, G, L).
aggregate_all(set(X), G, S) :- findall(X, G, L), sort(L, S).

bagof(X, G, L) :- '$bag'(X, G, L).
setof(X, G, S) :- '$bag'(X, G, L), sort(L, S).
'$bag'(X, G, L) :-
    '$bare'(G, Goal, X, Hidden), term_variables(Hidden, Bound), term_variables(Bound-Goal, All),
    '$after'(Bound, All, Free), findall(Free-X, Goal, Pairs), keysort(Pairs, Sorted),
    '$groups'(Sorted, Groups), '$in'(Free-L, Groups).
'$bare'(G, Goal, X, Hidden) :- ( nonvar(G), G = V^Rest -> '$bare'(Rest, Goal, V-X, Hidden) ; Goal = G, Hidden = X ).
'$after'([], L, L).
'$after'([_|T], [_|L], R) :- '$after'(T, L, R).
'$groups'([], []).
'$groups'([K-V|T], [K-[V|Vs]|Groups]) :- '$same'(T, K, Vs, Rest), '$groups'(Rest, Groups).
'$same'([J-V|T], K, [V|Vs], Rest) :- J = K, !, '$same'(T, K, Vs, Rest).
'$same'(Rest, _, [], Rest).

atom_concat(A, B, C) :- atomic_list_concat([A, B], C).
assert(Clause) :- assertz(Clause).
