% ---- The meta-interpreter ------------------------------------------------------------------
%
% Prolog itself decides. This part builds the proof from the same clauses and prints the verdict
% as JSON. A proof is node(Step, Holds, Goal, Number, Children).

count(X, Goal, N) :- findall(X, Goal, Xs), sort(Xs, Distinct), length(Distinct, N).

truth(Goal, Holds) :- ( \+ Goal -> Holds = false ; Holds = true ).

% proof_of(+Call, +Most, -Nodes): its first derivation, or a node for each rule that could apply.
proof_of(Original, Most, Nodes) :-
    copy_term(Original, Call),
    ( call(Call) -> Holds = true ; Holds = false ),
    (   predicate_property(Call, dynamic)
    ->  Nodes = [node(fact, Holds, Call, 0, [])]
    ;   Holds == true
    ->  once(rule_proof(Call, true, Most, Node)), Nodes = [Node]
    ;   findall(Node, rule_proof(Call, false, Most, Node), Tried),
        ( Tried == [] -> Nodes = [node(rule, false, Call, 0, [])] ; Nodes = Tried )
    ).

rule_proof(Call, Holds, Most, node(rule, Holds, Call, Number, Children)) :-
    functor(Call, Name, Arity), functor(Any, Name, Arity),
    findall(Any-Body, clause(Any, Body), Clauses),
    copy_term(Call, Head),
    nth1(Number, Clauses, Head-Conjunction),
    ( Conjunction == true -> Goals = [] ; comma_list(Conjunction, Goals) ),
    ( Holds == true -> once(Conjunction), Shown = Goals ; up_to_failure(Goals, Shown) ),
    maplist(goal_proof(Most), Shown, Proofs),
    append(Proofs, Children).

% The most goals that can hold together, and the one after them.
up_to_failure(Goals, Shown) :-
    findall(N, nth0(N, Goals, _), Lengths), reverse(Lengths, Longest),
    member(Length, Longest), length(Proven, Length), append(Proven, [Failed|_], Goals),
    maplist(call, Proven),
    !,
    append(Proven, [Failed], Shown).

goal_proof(_, \+ Call, [node(not, Holds, Call, 0, Children)]) :-
    !,
    truth(\+ Call, Holds),
    ( Holds == true -> Children = [] ; case_proofs([Call], all, Children) ).
goal_proof(Most, forall(If, Then), [node(forall, Holds, If, Number, Children)]) :-
    !,
    truth(forall(If, Then), Holds),
    findall(Settled-Then, (distinct(If, If), truth(Then, Settled)), Pairs),
    keysort(Pairs, FailuresFirst), pairs_values(FailuresFirst, Cases), length(Cases, Number),
    case_proofs(Cases, Most, Children).
goal_proof(Most, count(X, Call, N), [node(count, Holds, Call, Number, Children)]) :-
    !,
    truth(count(X, Call, N), Holds),
    findall(Call, distinct(X, Call), Cases), length(Cases, Number),
    ( Cases == [] -> case_proofs([Call], all, Children) ; case_proofs(Cases, Most, Children) ).
goal_proof(_, Test, [node(test, Holds, Test, 0, [])]) :-
    functor(Test, Operator, 2), memberchk(Operator, [>, >=, \==]),
    !,
    truth(Test, Holds).
goal_proof(_, Call, Nodes) :- case_proofs([Call], all, Nodes).

case_proofs(Cases, Most, Nodes) :-
    cases_shown(Below),
    findall(
        Node,
        (   nth1(Place, Cases, Case), once((Most == all ; Place =< Most)),
            proof_of(Case, Below, Proofs), member(Node, Proofs)
        ),
        Nodes).

% JSON is written as ASCII, so that the locale cannot matter.
emit(Value) :- var(Value), !, write(null).
emit(Value) :- integer(Value), !, write(Value).
emit(Value) :- atom(Value), !, atom_codes(Value, Cs), put_char('"'), emit_codes(Cs), put_char('"').
emit(Items) :- is_list(Items), !, put_char('['), emit_items(Items), put_char(']').
emit(literal(Word)) :- !, write(Word).
emit(object(Pairs)) :- !, put_char('{'), emit_items(Pairs), put_char('}').
emit(Key=Value) :- !, format('"~w":', [Key]), emit(Value).
emit(node(Step, Holds, Goal, Number, Children)) :-
    Goal =.. [Name|Args],
    emit(object([step=Step, holds=literal(Holds), goal=Name, args=Args, number=Number,
                 children=Children])).

emit_items([]).
emit_items([First|Rest]) :- emit(First), forall(member(Item, Rest), (put_char(','), emit(Item))).

% An atom cannot hold a lone surrogate, so the facts have a marker and a stand-in for it.
emit_codes([]).
emit_codes([0x10FFFF, StandIn|Rest]) :-
    !, Code is StandIn xor 0x1000, emit_code(Code), emit_codes(Rest).
emit_codes([Code|Rest]) :- emit_code(Code), emit_codes(Rest).

emit_code(Code) :- between(32, 126, Code), Code =\= 34, Code =\= 92, !, put_code(Code).
emit_code(Code) :-
    Code < 0x10000, !, format(atom(Hex), '~`0t~16r~4|', [Code]), format('\\u~w', [Hex]).
emit_code(Code) :-
    High is 0xD800 + ((Code - 0x10000) >> 10), Low is 0xDC00 + (Code /\ 0x3FF),
    emit_code(High), emit_code(Low).

print_verdict :-
    setof(O, outcome(O), [Outcome]),
    memberchk(Outcome-Word, [pass-'PASS', fail-'FAIL', not_proven-'NOT_PROVEN']),
    findall(Codes-Name-Why, (cause(Name, Why), atom_codes(Name, Codes)), Found), sort(Found, Sorted),
    findall(object([claim=Claim, cause=Why]),
            (member(_-Name-Why, Sorted), once((Name == '' ; Claim = Name))),
            Causes),
    truth(self_approval, SelfApproval),
    truth(judged, Judged),
    proof_of(passes, all, [Proof]),
    emit(object([outcome=Word, causes=Causes, self_approval=literal(SelfApproval),
                 judged=literal(Judged), proof=Proof])),
    nl.
